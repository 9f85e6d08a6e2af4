include_guard()

# warpscope_text_rows(VARIABLE PATTERN NAME_PART)
# Sets VARIABLE to a C++ initialiser {"name", "text"} for each file that matches, in natural order, and
# configures again when one changes. NAME_PART is NAME, or NAME_WE to leave out the extension.
function(warpscope_text_rows variable pattern name_part)
    file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${pattern})
    list(SORT files COMPARE NATURAL)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
    set(rows "")
    foreach(file IN LISTS files)
        get_filename_component(name ${file} ${name_part})
        file(READ ${file} text)
        string(APPEND rows "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
    endforeach()
    set(${variable} "${rows}" PARENT_SCOPE)
endfunction()
