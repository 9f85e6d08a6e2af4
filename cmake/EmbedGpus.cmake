# Builds the text of every file in resources/gpus into a target, as model/gpu/embedded_gpus.h declares.

function(warpscope_embed_gpus target)
    file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/gpus/*.json)
    list(SORT files COMPARE NATURAL)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
    set(entries "")
    foreach(file IN LISTS files)
        get_filename_component(arch ${file} NAME_WE)
        file(READ ${file} text)
        string(APPEND entries "        {\"${arch}\", R\"json(${text})json\"},\n")
    endforeach()
    set(source ${PROJECT_BINARY_DIR}/generated/embedded_gpus.cpp)
    file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "model/gpu/embedded_gpus.h"

std::span<const warpscope::EmbeddedGpu> warpscope::embeddedGpus() {
    static constexpr EmbeddedGpu kFiles[] = {
@entries@    };
    return kFiles;
}
]])
    target_sources(${target} PRIVATE ${source})
endfunction()
