#pragma once

#include "model/cuda/preprocess/items.h"

namespace warpscope::source::host {

/// The parts of the standard library, Thrust and the CUDA runtime that can be written in C++, and
/// are then followed like the program's own code.
const std::vector<Item>& libraryItems();

} // namespace warpscope::source::host
