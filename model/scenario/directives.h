#pragma once

#include "model/base/diagnostic.h"
#include "model/tokens/lexer.h"

#include <set>

namespace warpscope::source {

/// Follows a `//@ grid` or `//@ block` that only writes down what was assumed.
inline constexpr std::string_view kAssumedMark = " // assumed";

/// A `//@ name argument` line.
struct Directive {
    std::string name;
    std::string argument;
    SourceRange range;    ///< Of the argument.
    bool assumed = false; ///< It ends in kAssumedMark.

    Tokens tokens() const { return tokenize(argument, 0, range.line, range.column); }
};

/// Whether a line is meant as one, and is no other comment that begins alike, such as //@@ or //@{.
bool isDirectiveLine(std::string_view line);

/// The numbers of the lines that begin inside a block comment, where a directive has no effect.
std::set<int> linesInComments(std::string_view text);

/// In the order written. Throws InputError for an unknown name.
std::vector<Directive> readDirectives(std::string_view text);

} // namespace warpscope::source
