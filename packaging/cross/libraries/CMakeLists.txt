# The small libraries, for scripts/cross-libraries. Several have no CMake files of their own.

cmake_minimum_required(VERSION 3.25)
project(libraries C CXX)
set(CMAKE_CXX_STANDARD 20)

# add_small_library(NAME FOLDER HEADERS PATTERN...), all below SOURCES.
function(add_small_library name folder headers)
    list(TRANSFORM ARGN PREPEND ${SOURCES}/${folder}/)
    file(GLOB sources ${ARGN})
    add_library(${name} STATIC ${sources})
    target_include_directories(${name} PRIVATE ${SOURCES}/${folder}/${headers})
    install(TARGETS ${name})
endfunction()

add_small_library(csv libcsv . libcsv.c)
add_small_library(cgif cgif inc src/*.c)
add_small_library(imagequant libimagequant . blur.c kmeans.c lib*.c me*.c nearest.c pam.c remap.c)
add_small_library(zstd libzstd lib lib/common/*.c lib/compress/*.c lib/decompress/*.c)
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM)
install(FILES ${SOURCES}/libcsv/csv.h ${SOURCES}/cgif/inc/cgif.h
    ${SOURCES}/libimagequant/libimagequant.h ${SOURCES}/libzstd/lib/zstd.h
    ${SOURCES}/libzstd/lib/zstd_errors.h TYPE INCLUDE)

foreach(folder boost/pfr cereal CLI fmt nlohmann spdlog)
    get_filename_component(parent include/${folder} DIRECTORY)
    install(DIRECTORY ${HEADERS}/${folder} DESTINATION ${parent})
endforeach()
install(FILES ${HEADERS}/xxhash.h TYPE INCLUDE)
install(DIRECTORY ${SOURCES}/dtl/dtl TYPE INCLUDE)
