#pragma once

#include "model/cuda/lowering/context.h"

namespace warpscope::source {

enum class Conversion { Implicit, Cast };

/// A temporary of the type. Throws if C++ has no such conversion.
Value convert(Context& c, const Value& value, const CType& type,
              Conversion conversion = Conversion::Implicit);
/// A Bool, for a branch.
Operand truthOf(Context& c, const Value& value);
/// The object that a reference of the type is bound to: `value` itself, or a converted copy.
Value bindReference(Context& c, const Value& value, const CType& type);
/// A temporary number or pointer: a struct goes through its conversion operator.
Value readOperand(Context& c, const Value& value);
bool isNullPointer(const Value& value);

/// What choosing an overload costs for turning an integer into a float or back. Cheaper conversions
/// keep the kind of number.
inline constexpr int kChangeOfKindCost = 100;
/// Zero for an exact match, and nothing if there is no implicit conversion.
std::optional<int> conversionCost(Context& c, const Value& value, const CType& type,
                                  bool allowUserConversions = true);

} // namespace warpscope::source
