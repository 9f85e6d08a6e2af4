cmake_minimum_required(VERSION 3.25)
project(warpscope VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Shows where a CUDA warp's memory traffic goes")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# The front ends' nesting limits need kDeepStackBytes, and Windows gives each thread 1 or 2 MB.
if(WIN32)
    add_link_options($<IF:$<BOOL:${MSVC}>,/STACK:8388608,-Wl$<COMMA>--stack$<COMMA>8388608>)
endif()

option(WARPSCOPE_QUICK_BUILD "Precompile headers, and leave Qt code and tests unoptimised" OFF)
option(WARPSCOPE_SANITIZED "The compiler's flags name a sanitizer, as in the address preset" OFF)
option(WARPSCOPE_FUZZ "Build the libFuzzer program, as the fuzz preset does" OFF)
option(WARPSCOPE_FONTS_BUILT_IN "Carry Inter and JetBrains Mono in the program" ${CMAKE_CROSSCOMPILING})

include(CTest)
include(GNUInstallDirs)
include(cmake/Layers.cmake)

warpscope_find_header(dtl dtl/dtl.hpp)
warpscope_find_header(xxhash xxhash.h)

# For WebAssembly only the engine is built, with an entry for JavaScript.
if(EMSCRIPTEN)
    set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
    include(cmake/WebLibraries.cmake)
    add_subdirectory(model)
    add_subdirectory(app/web)
    return()
endif()

find_package(Threads REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Core Concurrent Widgets Charts Svg)
if(CMAKE_CROSSCOMPILING)
    include(cmake/CrossLibraries.cmake)
else()
    include(cmake/SystemLibraries.cmake)
endif()

add_subdirectory(model)
add_subdirectory(app/platform)
add_subdirectory(views)
add_subdirectory(app)
include(cmake/Packaging.cmake)
if(BUILD_TESTING)
    add_subdirectory(tests)
endif()
if(WARPSCOPE_FUZZ)
    add_subdirectory(tests/fuzz/libfuzzer)
endif()
