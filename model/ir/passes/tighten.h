#pragma once

#include "model/ir/ir.h"

namespace warpscope::ir {

/// Rewrites a sliced, arranged kernel to run in fewer steps: integer arithmetic becomes the sums
/// and products that keep a value's pattern, and what a loop does not change moves out of it.
///
/// Afterwards an integer MulAdd has a constant factor, and extends its first operand from `from`.
void tighten(Kernel& kernel);

} // namespace warpscope::ir
