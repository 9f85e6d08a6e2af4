#pragma once

#include "model/ir/ir.h"
#include "model/tokens/lexer.h"

namespace warpscope::source {

struct Literal {
    ir::Type type = ir::Type::I32;
    std::uint64_t bits = 0;
};

/// A number or character with the type that C gives it, `long` being 64 bits wide. Nothing if it is
/// malformed or too large.
std::optional<Literal> literalOf(const Token& token);
/// A decimal number, whatever the locale.
std::optional<double> realOf(std::string_view text);
/// The bytes between a string's or character's quotes, with escapes resolved.
std::string unquoted(std::string_view literal);

} // namespace warpscope::source
