#pragma once

// What a name in an expression stands for, including the names that nobody declared.

#include "model/cuda/lowering/context.h"

namespace warpscope::source {

Value lowerName(Context& c, const Expr& expr);
/// threadIdx.x and its kin. Nothing for any other member.
std::optional<Value> launchCoordinate(Context& c, const Expr& member);
CType assumedArrayType(const NameUse& use);
/// The buffer that a snippet's `T* name;` points to.
Operand snippetBuffer(Context& c, const Declarator& declarator, const CType& pointee);
/// The value of a snippet's unknown name.
Value snippetInput(Context& c, const Token& name);
/// The value of a name that has a slider.
Value inputValue(Context& c, const Token& name, std::int64_t fallback,
                 Severity severity = Severity::Note);

} // namespace warpscope::source
