#pragma once

#include "model/tokens/lexer.h"

#include <functional>

namespace warpscope::source {

using NameValues = std::function<std::optional<std::int64_t>(const Token& name)>;

/// Evaluates integers and operators in 64 bits, as #if does. Nothing if the tokens are anything
/// else, divide by zero, or hold a name that `valueOf` does not know.
std::optional<std::int64_t> evaluateInteger(std::span<const Token> tokens,
                                            const NameValues& valueOf = {});

} // namespace warpscope::source
