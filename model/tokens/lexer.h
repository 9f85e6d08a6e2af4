#pragma once

#include "model/base/diagnostic.h"

#include <span>
#include <string_view>

namespace warpscope::source {

enum class TokenKind : std::uint8_t {
    Identifier, ///< Keywords too.
    Number,
    Character,
    String,
    Punctuator, ///< The longest that fits, "<<<" and ">>>" included.
    Stray,      ///< A character that C lacks, or an open quote. An error only if it is compiled.
    Pragma,     ///< From the preprocessor: a whole #pragma line, without the "#pragma".
    End,
};

struct Token {
    TokenKind kind = TokenKind::End;
    std::string text;  ///< With typographic signs replaced by the ASCII that they stand for.
    SourceRange range; ///< A token from a macro's body has the range of the macro's use.
    int file = 0;      ///< Index in SourceUnit::files. The input is 0.
    bool startsLine = false;
    bool spaceBefore = false;
    bool fromMacro = false;
    bool expandable = true;     ///< False for a macro's name met inside its own expansion.
    std::uint8_t packBytes = 0; ///< The `#pragma pack` that is in force here, or zero.

    bool is(std::string_view spelling) const { return text == spelling; }
    bool isIdentifier() const { return kind == TokenKind::Identifier; }
};

using Tokens = std::vector<Token>;

/// Splits text into tokens without preprocessing it, drops comments and appends an End token.
/// Any text is accepted. Its first byte is taken to lie at `line` and `column`.
Tokens tokenize(std::string_view text, int file = 0, int line = 1, int column = 1);

/// The tokens as one line of text.
std::string spell(std::span<const Token> tokens);
/// The smallest range that holds both.
SourceRange spanning(const SourceRange& a, const SourceRange& b);
/// The bytes of `text` that a range covers.
std::string_view textAt(std::string_view text, const SourceRange& range);
/// From an opening bracket to its partner, or to the End token if it has none.
const Token* closingBracket(const Token* opening);
/// Whether a word is reserved by C++ or CUDA.
bool isKeyword(std::string_view word);

} // namespace warpscope::source
