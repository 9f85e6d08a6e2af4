qt_add_executable(program adaptations.cpp page_side.cpp worker_side.cpp worker_platform.cpp)
target_link_libraries(program PRIVATE app_window app_crossing Qt6::GuiPrivate embind)
target_compile_definitions(program PRIVATE WARPSCOPE_VERSION="${PROJECT_VERSION}")
warpscope_set_options(program)
set_target_properties(program PROPERTIES
    QT_WASM_INITIAL_MEMORY 48MB QT_WASM_EXPORT_NAME createProgram QT_WASM_EXTRA_EXPORTED_METHODS HEAPU8,HEAP16)
qt_import_plugins(program INCLUDE Qt6::QWasmIntegrationPlugin Qt6::QSvgPlugin
    EXCLUDE_BY_TYPE iconengines)
# The stack has kDeepStackBytes, which the front ends' nesting limits need. Qt asks for less, and
# the last request counts.
target_link_libraries(program PRIVATE -sSTACK_SIZE=8MB -sENVIRONMENT=web,worker)
target_link_options(program PRIVATE LINKER:--wrap=_ZN5QDrag4execE6QFlagsIN2Qt10DropActionEES2_)

# Only the engine's inner loops are worth their size when optimised for speed.
foreach(layer model_tokens model_paste model_scenario model_cuda model_launch model_sass model_ptx
        model_explain model_whatif model_advice model_course model_report model_gpu app_platform
        views app_tasks app_window)
    target_compile_options(${layer} PRIVATE -Os)
endforeach()
