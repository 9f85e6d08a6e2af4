#pragma once

// The launch shape when nobody gives one: small, and with the dimensions that the kernel uses.

#include "model/source/launch_plan.h"

namespace warpscope::source {

/// `kernel` is the kernel's tokens, and is empty for PTX.
Dim3 defaultBlock(const SourceUnit& unit, std::span<const Token> kernel);
/// A one-dimensional grid covers the kernel's first size parameter, if it has one.
Dim3 defaultGrid(const SourceUnit& unit, std::span<const Token> kernel,
                 const PlannedLaunch& planned);

} // namespace warpscope::source
