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

option(WARPSCOPE_QUICK_BUILD "Precompile headers, and leave Qt code and tests unoptimised" OFF)

include(CTest)
include(GNUInstallDirs)
include(cmake/Layers.cmake)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)
find_package(LibArchive REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Charts Svg)

add_subdirectory(model)
add_subdirectory(views)
add_subdirectory(app)
if(BUILD_TESTING)
    add_subdirectory(tests)
endif()
