#pragma once

#include "model/cuda/lowering/context.h"

namespace warpscope::source {

/// Enters a declaration's names in the current scope, and initialises its variables.
void declare(Context& c, const Declaration& declaration);
void declareMemberFunction(Context& c, Record& record, const Declaration& declaration);
/// A variable or reference of the current function, initialised by a value.
void declareFromValue(Context& c, const Declarator& declarator, const Value& value);
/// The value of a variable whose initialiser is a constant. Throws if it is not.
Value constantVariable(Context& c, const Declarator& declarator, const std::optional<CType>& type);

} // namespace warpscope::source
