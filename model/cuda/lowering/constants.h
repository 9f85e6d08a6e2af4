#pragma once

// A constant expression is lowered like any other, and then run by the interpreter if folding has
// not finished the job.

#include "model/cuda/lowering/context.h"
#include "model/cuda/lowering/interpreter.h"

namespace warpscope::source {

/// The value of what `lowering` yields. `what` starts the error: "An array's size".
Value constantValue(Context& c, const std::function<Value()>& lowering, const std::string& what);
Value constantValue(Context& c, const Expr& expr, const CType& type, const std::string& what);
std::int64_t constantInteger(Context& c, const Expr& expr, const std::string& what);
/// `value` as a constant, if the code since `start` makes it one.
std::optional<Value> tryConstant(Context& c, CodePosition start, const Value& value);
/// The bytes that `lowering` stores into an array, up to the last one stored.
std::vector<std::byte> constantBytes(Context& c, ir::ArrayId array, const Expr& initialiser,
                                     const std::function<void()>& lowering);
/// The value that -D or a param line gives the name.
std::optional<Value> givenValue(Context& c, const std::string& name, const Token& use);

} // namespace warpscope::source
