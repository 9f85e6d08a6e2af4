#pragma once

#include "model/ptx/context.h"

namespace warpscope::ptx {

inline constexpr std::size_t kMaxCallDepth = 100;
inline constexpr std::size_t kMaxRecursiveCalls = 256; ///< Places in the code, not levels.

/// A kernel's parameter, or one member of it.
struct Slot {
    std::size_t parameter = 0;
    std::uint64_t offsetBytes = 0;
    ir::Type type = ir::Type::U32;
    bool pointer = false;
};

/// Inlines every call. Code::parameters has a register per slot.
Code lowerKernel(const Job& job, const Function& kernel, std::span<const Slot> slots);

} // namespace warpscope::ptx
