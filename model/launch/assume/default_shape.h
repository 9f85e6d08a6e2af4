#pragma once

// The block that a kernel gets if nothing in its code asks for another.

#include "model/cuda/preprocess/source_unit.h"

namespace warpscope::source {

/// For a kernel that reads that many dimensions of threadIdx. A constant of the file such as
/// BLOCK_SIZE or TILE_WIDTH changes it.
Dim3 defaultBlock(const SourceUnit& unit, int dimensions);
/// For a kernel that cannot be lowered yet, since its template arguments depend on the answer.
Dim3 defaultBlock(const SourceUnit& unit, const std::string& kernel);

} // namespace warpscope::source
