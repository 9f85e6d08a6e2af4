#pragma once

#include "model/cuda/preprocess/source_unit.h"
#include "model/simulation/simulate.h"

namespace warpscope {

/// Text for a comment: nothing in it may end the comment or join the next line to it.
std::string commentText(std::string_view text);

/// The statements that allocate and fill `warpscope_bufferN`.
std::string bufferLines(const source::SourceUnit& unit, const ir::Array& array, std::size_t number,
                        const Run& run, Diagnostics& diagnostics);

} // namespace warpscope
