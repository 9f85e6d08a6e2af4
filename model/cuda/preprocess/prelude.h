#pragma once

// What CUDA's headers would provide, written in the built-in language where it can be.

#include "model/cuda/preprocess/items.h"

namespace warpscope::source {

/// The file number of the prelude's tokens, which have no place that a user could look at.
inline constexpr int kPreludeFile = -1;

std::span<const std::pair<std::string_view, std::string_view>> predefinedMacros();
const std::vector<Item>& preludeItems();

} // namespace warpscope::source
