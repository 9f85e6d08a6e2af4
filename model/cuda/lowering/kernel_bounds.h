#pragma once

#include "model/cuda/lowering/overloads.h"

namespace warpscope::source {

struct KernelBounds {
    std::uint64_t mostThreads = 0; ///< In a block, or zero if the kernel sets no bound.
    int mostRegisters = 0;         ///< For each thread.
};

/// From the GPU, and `__launch_bounds__` or `__maxnreg__` on the kernel's definition or prototype.
KernelBounds boundsOf(Context& c, const Instance& instance);

} // namespace warpscope::source
