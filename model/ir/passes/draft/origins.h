#pragma once

#include "model/ir/passes/draft/code.h"

namespace warpscope::passes {

/// The operands whose address a step may pass on, moved or masked.
std::span<const ir::Operand> addressInputsOf(const Step& step);

/// Whether a compiler can tell that global addresses of these origins never meet.
bool areDistinct(const Origin& a, const Origin& b);

/// Sets Step::origin on every access and every conversion between spaces.
void traceOrigins(Code& code, const Control& control);

} // namespace warpscope::passes
