warpscope_add_layer(app_tasks tasks views)

# Only a browser needs it. Elsewhere it is built for its test.
find_path(CEREAL_FOLDER cereal/cereal.hpp)
find_path(PFR_FOLDER boost/pfr/core.hpp)
if(CEREAL_FOLDER AND PFR_FOLDER)
    warpscope_add_layer(app_crossing crossing app_tasks)
    set_target_properties(app_crossing PROPERTIES EXCLUDE_FROM_ALL ON)
    target_include_directories(app_crossing SYSTEM PRIVATE ${CEREAL_FOLDER} ${PFR_FOLDER})
    if(NOT EMSCRIPTEN AND NOT MSVC)
        target_compile_options(app_crossing PRIVATE -O0)
    endif()
endif()

warpscope_add_layer(app_window window app_tasks spdlog::spdlog)
warpscope_use_qt(app_window)
warpscope_precompile(app_window <QtWidgets>)
file(GLOB window_resources CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/resources/icons/*.svg ${PROJECT_SOURCE_DIR}/resources/window.qss
    ${PROJECT_SOURCE_DIR}/resources/glossary.txt)
qt_add_resources(app_window window PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
    FILES ${window_resources})
target_compile_definitions(app_window PRIVATE
    WARPSCOPE_VERSION="${PROJECT_VERSION}" WARPSCOPE_SITE="${WARPSCOPE_SITE}")

if(EMSCRIPTEN)
    target_link_libraries(app_window PRIVATE app_crossing Qt6::CorePrivate)
    add_subdirectory(browser)
    return()
endif()
find_package(Qt6 REQUIRED COMPONENTS Concurrent)
target_link_libraries(app_window PRIVATE Qt6::Concurrent)

warpscope_add_layer(app_measure measure model app_platform)
target_link_libraries(app_measure PRIVATE Qt6::Core)
warpscope_add_layer(app_cli cli app_measure CLI11::CLI11)
target_link_libraries(app_cli PRIVATE Qt6::Core)
target_compile_definitions(app_cli PRIVATE WARPSCOPE_VERSION="${PROJECT_VERSION}")
if(NOT MSVC)
    # The parser runs once, and optimising it would take longer than the rest of this layer.
    set_source_files_properties(cli/argument_parser.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()

# The same as warpscope, but it does not build warpscope-qt: quick while working on the model.
add_executable(warpscope-cli EXCLUDE_FROM_ALL cli/main.cpp)
target_link_libraries(warpscope-cli PRIVATE app_cli)
warpscope_set_options(warpscope-cli)

warpscope_add_layer(app_export export app_cli views)

# Loading QtGui takes longer than most runs, so warpscope leaves whatever needs it to warpscope-qt.
add_executable(warpscope-qt main.cpp)
target_link_libraries(warpscope-qt PRIVATE app_cli app_export app_window)
warpscope_set_options(warpscope-qt)
install(TARGETS warpscope-qt RUNTIME DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/warpscope)

add_executable(warpscope cli/main.cpp)
target_link_libraries(warpscope PRIVATE app_cli)
add_dependencies(warpscope warpscope-qt)
warpscope_set_options(warpscope)
install(TARGETS warpscope RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
