# The engine's libraries for WebAssembly, under the names that they have elsewhere. No package has
# them compiled, so scripts/wasm puts their headers and sources into the toolchain's include folder.

enable_language(C)
warpscope_find_header(libcsv_header csv.h)
add_library(libcsv STATIC ${libcsv_header_FOLDER}/libcsv.c)
target_link_libraries(libcsv PUBLIC libcsv_header)

include(${CMAKE_CURRENT_LIST_DIR}/CompiledFmt.cmake)
warpscope_find_header(nlohmann_json nlohmann/json.hpp)
add_library(nlohmann_json::nlohmann_json ALIAS nlohmann_json)
add_library(Threads::Threads INTERFACE IMPORTED)
