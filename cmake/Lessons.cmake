# Builds samples/*.cu into a target, as generated/lesson_files.h. Their names give their order.
function(warpscope_embed_lessons target)
    file(GLOB lessons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/samples/*.cu)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${lessons})
    set(rows "")
    foreach(lesson IN LISTS lessons)
        get_filename_component(name ${lesson} NAME)
        file(READ ${lesson} text)
        string(APPEND rows "    {\"${name}\", R\"lesson(${text})lesson\"},\n")
    endforeach()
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
