#pragma once

#include "model/ir/passes/timing/unrolled_code.h"

namespace warpscope::ir::timing {

/// Gives each node that is needed the instructions that the assembler would probably make of it.
/// With `mergesAccesses`, neighbouring shared accesses become one.
void selectInstructions(UnrolledCode& code, const std::vector<Array>& arrays, bool mergesAccesses);

} // namespace warpscope::ir::timing
