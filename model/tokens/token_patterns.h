#pragma once

// Shapes that can be recognised in tokens without knowing which names are types.

#include "model/tokens/lexer.h"

namespace warpscope::source {

using TokenSpan = std::span<const Token>;

/// An identifier that is not a keyword.
bool isName(const Token& token);
/// int, unsigned, auto and the like.
bool isTypeKeyword(const Token& token);
bool opensBracket(const Token& token);
bool closesBracket(const Token& token);
/// The token after this one, or after its partner if it opens a bracket. It stops at End.
const Token* skipGroup(const Token* token);
/// The token after an attribute such as __align__(16) or [[likely]]. Any other token is returned.
const Token* skipAttribute(const Token* token);
/// From a '<' to the token after its '>'.
const Token* skipAngles(const Token* opening);
/// The first of `stops` outside brackets, or else the enclosing bracket's end or the End token.
const Token* findOutsideBrackets(const Token* from, std::initializer_list<std::string_view> stops);
/// The parts between the commas of a bracketed list.
std::vector<TokenSpan> listIn(const Token* opening);
/// Whether the name at `at` is being declared as a variable, parameter or template parameter.
bool isDeclaredAt(const Tokens& tokens, std::size_t at);

} // namespace warpscope::source
