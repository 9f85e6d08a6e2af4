#pragma once

#include "model/gpu/gpu.h"
#include "model/ptx/code/arrays.h"
#include "model/ptx/code/code.h"

namespace warpscope::ptx {

/// What stays the same while a module's kernels are translated.
struct Job {
    const Module& module;
    const Gpu& gpu;
    Arrays& arrays;
    Diagnostics& diagnostics;
    const Control& control;
    /// The number that .file gives the CUDA source. Without one, the input is the PTX itself.
    std::optional<int> sourceFile;
};

/// A kernel's parameter, or one member of it.
struct Slot {
    std::size_t parameter = 0;
    std::uint64_t offsetBytes = 0;
    ir::Type type = ir::Type::U32;
    bool pointer = false;
};

} // namespace warpscope::ptx
