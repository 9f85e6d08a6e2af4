#pragma once

#include "model/ir/ir.h"

namespace warpscope::ir {

inline constexpr int kWidestInEverySpace = 16;

/// Turns each load or store of 32 bytes that `isTooWide` picks into two of 16.
void halveWideAccesses(Kernel& kernel, const std::function<bool(const Instruction&)>& isTooWide);

} // namespace warpscope::ir
