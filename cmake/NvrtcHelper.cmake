# NVRTC runs in a program of its own. In the build it lies beside the programs that start it.

add_executable(warpscope-nvrtc ${PROJECT_SOURCE_DIR}/model/ptx/nvrtc/main.cpp)
if(WARPSCOPE_SANITIZED)
    # A sanitizer's shadow memory would not fit under the helper's cap.
    target_sources(warpscope-nvrtc PRIVATE base/child_process.cpp)
    target_link_libraries(warpscope-nvrtc PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
    target_compile_options(warpscope-nvrtc PRIVATE -fno-sanitize=all)
    target_link_options(warpscope-nvrtc PRIVATE -fno-sanitize=all)
else()
    target_link_libraries(warpscope-nvrtc PRIVATE model_base)
endif()
warpscope_set_options(warpscope-nvrtc)
add_dependencies(model_ptx warpscope-nvrtc)
install(TARGETS warpscope-nvrtc RUNTIME DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/warpscope)
