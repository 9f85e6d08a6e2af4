#pragma once

#include "model/cuda/lowering/overloads.h"

namespace warpscope::source {

/// A kernel with every call inlined. It has a parameter register per scalar of its parameters.
ir::Kernel lowerKernel(Context& c, const Instance& instance);

} // namespace warpscope::source
