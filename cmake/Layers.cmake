# One target per layer. A layer is a folder: every source file in it belongs to its target.
# Subfolders named desktop and browser hold the two bodies of one header.

function(warpscope_set_options target)
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
    target_compile_options(${target} PRIVATE
        "$<IF:$<CXX_COMPILER_ID:MSVC>,/W4;/utf-8,-Wall;-Wextra;-Wno-missing-field-initializers>")
endfunction()

function(warpscope_precompile target)
    if(WARPSCOPE_QUICK_BUILD)
        target_precompile_headers(${target} PRIVATE
            <algorithm> <cmath> <deque> <filesystem> <functional> <map> <memory> <mutex> <numeric>
            <optional> <set> <span> <stop_token> <string> <unordered_map>
            <variant> <vector> <fmt/ranges.h> ${ARGN})
    endif()
endfunction()

function(warpscope_use_qt target)
    set_target_properties(${target} PROPERTIES AUTOMOC ON AUTORCC ON)
    if(WARPSCOPE_QUICK_BUILD OR WARPSCOPE_SANITIZED)
        target_compile_options(${target} PRIVATE -O0)
    endif()
endfunction()

# Makes a target of a library that is all headers.
function(warpscope_find_header target header)
    find_path(${target}_FOLDER ${header} REQUIRED)
    add_library(${target} INTERFACE)
    target_include_directories(${target} SYSTEM INTERFACE ${${target}_FOLDER})
endfunction()

# warpscope_add_layer(NAME FOLDER [layers and libraries that it may use...])
function(warpscope_add_layer name folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
    list(FILTER sources EXCLUDE REGEX "/(main\\.cpp|nvrtc_helper/[^/]+)$")
    if(EMSCRIPTEN)
        list(FILTER sources EXCLUDE REGEX "/(host|export)/desktop/[^/]+$")
    else()
        list(FILTER sources EXCLUDE REGEX "/(host|export)/browser/[^/]+$")
    endif()
    add_library(${name} STATIC ${sources})
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
    target_link_libraries(${name} PUBLIC ${ARGN})
    warpscope_set_options(${name})
endfunction()
