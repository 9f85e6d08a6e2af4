#pragma once

// Finds what a call means: a function, a member function, an operator or an intrinsic.

#include "model/cuda/lowering/context.h"

namespace warpscope::source {

Value lowerCall(Context& c, const Expr& call);
/// Calls a struct's operator. Nothing if no operand is a struct, or no operator fits.
std::optional<Value> callOperator(Context& c, const std::string& sign,
                                  const std::vector<Value>& operands, Span span);

} // namespace warpscope::source
