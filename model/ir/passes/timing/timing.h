#pragma once

#include "model/ir/ir.h"

namespace warpscope::ir {

/// How a kernel is issued: as its machine code says, or else as the assembler is likely to arrange
/// it. The kernel must be specialised and not yet sliced, and gets each Instruction::timedOp.
TimedCode timedCodeOf(Kernel& kernel, const Launch& launch, const std::vector<Array>& arrays);

} // namespace warpscope::ir
