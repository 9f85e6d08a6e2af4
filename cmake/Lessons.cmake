include(${CMAKE_CURRENT_LIST_DIR}/TextRows.cmake)

# Builds samples/*.cu into a target, as generated/lesson_files.h. Their names give their order.
function(warpscope_embed_lessons target)
    warpscope_text_rows(rows "samples/*.cu" NAME)
    file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/generated/lesson_files.h @ONLY CONTENT [[
#pragma once

namespace warpscope {

struct LessonFile {
    const char* name;
    const char* text;
};

inline constexpr LessonFile kLessonFiles[] = {
@rows@};

} // namespace warpscope
]])
    target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
