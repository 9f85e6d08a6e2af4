#pragma once

// C's operators on temporary numbers and pointers.

#include "model/cuda/lowering/context.h"
#include "model/tokens/operators.h"

namespace warpscope::source {

/// Any binary operator but && and ||.
Value arithmetic(Context& c, const BinaryOperator& op, const Value& left, const Value& right,
                 Span span);
/// + - ! ~
Value unaryArithmetic(Context& c, std::string_view sign, const Value& operand, Span span);

} // namespace warpscope::source
