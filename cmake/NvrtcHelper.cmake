# NVRTC runs in a program of its own. In the build it lies beside the programs that start it.

add_executable(warpscope-nvrtc ${PROJECT_SOURCE_DIR}/model/ptx/nvrtc/main.cpp)
target_link_libraries(warpscope-nvrtc PRIVATE model_base)
warpscope_set_options(warpscope-nvrtc)
add_dependencies(model_ptx warpscope-nvrtc)
install(TARGETS warpscope-nvrtc RUNTIME DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/warpscope)

file(RELATIVE_PATH helpers_from_program
    ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/warpscope)
set_source_files_properties(${PROJECT_SOURCE_DIR}/model/ptx/nvrtc/compiler.cpp PROPERTIES
    COMPILE_DEFINITIONS WARPSCOPE_HELPERS_FROM_PROGRAM="${helpers_from_program}")
