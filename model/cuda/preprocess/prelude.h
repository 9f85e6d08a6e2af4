#pragma once

// What CUDA's headers would provide, written in the built-in language where it can be.

#include "model/cuda/preprocess/items.h"

namespace warpscope::source {

/// The file number of the prelude's tokens, which have no place that a user could look at.
inline constexpr int kPreludeFile = -1;

const std::vector<Item>& preludeItems();

} // namespace warpscope::source
