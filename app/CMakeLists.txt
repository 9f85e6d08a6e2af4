warpscope_add_layer(app_cli cli model_analysis CLI11::CLI11)

warpscope_add_layer(app_window window views spdlog::spdlog)
warpscope_use_qt(app_window)
warpscope_precompile(app_window <QtWidgets>)

add_executable(warpscope main.cpp)
target_link_libraries(warpscope PRIVATE app_cli app_window)
target_compile_definitions(warpscope PRIVATE WARPSCOPE_VERSION="${PROJECT_VERSION}")
warpscope_set_options(warpscope)
install(TARGETS warpscope RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
