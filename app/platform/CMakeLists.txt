find_path(DTL_FOLDER dtl/dtl.hpp REQUIRED)

warpscope_add_layer(app_platform . model_simulation)
target_link_libraries(app_platform PRIVATE
    Qt6::Core PNG::PNG ZLIB::ZLIB LibLZMA::LibLZMA PkgConfig::zstd)
target_include_directories(app_platform SYSTEM PRIVATE ${DTL_FOLDER})
