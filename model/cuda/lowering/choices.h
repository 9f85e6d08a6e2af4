#pragma once

// The operators that evaluate an operand only sometimes. An operand that makes no access and cannot
// fail is computed anyway, which spares the executor a branch.

#include "model/cuda/lowering/context.h"

namespace warpscope::source {

/// && or ||, whose left operand has been lowered.
Value lowerLogical(Context& c, const Value& left, const Expr& expr);
Value lowerConditional(Context& c, const Expr& expr);
/// Like `lower`, where an object is wanted: a ?: then chooses between addresses.
Value lowerObject(Context& c, const Expr& expr);

} // namespace warpscope::source
