#pragma once

#include "model/cuda/lowering/context.h"

namespace warpscope::source {

/// Makes an array for each `//@ buffer` line, and names it in the buffer scope.
void declareBuffers(Context& c, std::span<const Directive> directives);
/// A parser for a directive's argument.
Parser parserFor(Context& c, const Directive& directive);

} // namespace warpscope::source
