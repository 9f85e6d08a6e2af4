#pragma once

// Every call is inlined. A recursive call saves the function's registers on the hidden stack, jumps
// back to its entry, and is resumed from its exit.

#include "model/cuda/lowering/overloads.h"

namespace warpscope::source {

Value inlineCall(Context& c, const Instance& instance, std::optional<Value> self,
                 std::vector<Value> arguments, Span span);
/// Lowers the body of the current frame's function, whose parameters are in the current scope.
void lowerBody(Context& c);
/// Hands a value to the current frame's caller, and leaves the function.
void returnFrom(Context& c, const Stmt& statement);

} // namespace warpscope::source
