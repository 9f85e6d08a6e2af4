warpscope_add_layer(app_platform . model_simulation)
target_link_libraries(app_platform PRIVATE
    Qt6::Core PNG::PNG ZLIB::ZLIB LibLZMA::LibLZMA PkgConfig::zstd dtl)

file(RELATIVE_PATH helpers_from_program
    ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/warpscope)
target_compile_definitions(app_platform PRIVATE
    WARPSCOPE_HELPERS_FROM_PROGRAM="${helpers_from_program}")

if(EMSCRIPTEN)
    return()
endif()

# NVRTC runs in a program of its own. In the build it lies beside the programs that start it.
add_executable(warpscope-nvrtc nvrtc_helper/main.cpp nvrtc_helper/confinement.cpp)
target_link_libraries(warpscope-nvrtc PRIVATE Qt6::Core $<$<PLATFORM_ID:Windows>:dbghelp>)
set_target_properties(warpscope-nvrtc PROPERTIES ENABLE_EXPORTS ON)
if(WARPSCOPE_SANITIZED)
    # A sanitizer's shadow memory would not fit under the helper's cap.
    target_compile_options(warpscope-nvrtc PRIVATE -fno-sanitize=all)
    target_link_options(warpscope-nvrtc PRIVATE -fno-sanitize=all)
endif()
warpscope_set_options(warpscope-nvrtc)
add_dependencies(app_platform warpscope-nvrtc)
install(TARGETS warpscope-nvrtc RUNTIME DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/warpscope)
