#pragma once

#include "model/cuda/lowering/context.h"

namespace warpscope::source {

/// What an object holds before it is initialised.
enum class Start { Undefined, Zeroed };

/// Without an initialiser, only constructors and members' own initialisers run.
void initialise(Context& c, const Value& object, const Expr* initialiser,
                Start start = Start::Undefined);
/// Runs the constructor that fits the arguments.
void construct(Context& c, const Value& object, std::vector<Value> arguments, Span span);
Value temporaryFrom(Context& c, const CType& type, const Expr& list);
/// `float a[] = {1, 2}` gets its size from its initialiser. Any other type is returned.
CType completedBy(Context& c, const CType& type, const Expr* initialiser);

} // namespace warpscope::source
