#pragma once

#include "model/cuda/preprocess/source_unit.h"
#include "model/simulation/simulate.h"

namespace warpscope {

/// Text for a comment: nothing in it may end the comment or join the next line to it.
std::string commentText(std::string_view text);

/// Passes on an array's initial bytes, a page at a time.
void forEachPageOf(const ir::Array& array, const Control& control,
                   const std::function<void(std::string_view)>& visit);

/// The statements that allocate and fill `warpscope_bufferN`. Values that are too many to embed are
/// read from the data file instead, and the array is added to `stored`.
std::string bufferLines(const source::SourceUnit& unit, const ir::Array& array, std::size_t number,
                        const Run& run, std::uint64_t mostEmbeddedBytes,
                        std::vector<ir::Array>& stored);

} // namespace warpscope
