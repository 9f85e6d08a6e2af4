#pragma once

// The statements of a function, and the conditions under which they run.

#include "model/advice/code.h"

namespace warpscope::advice {

/// One of the conditions under which a thread gets somewhere.
struct Guard {
    Span tokens;
    bool negated = false; ///< It stood before a `return`.
};

/// `for (int k = 0; k < bound; ++k) statements`, where nothing else changes k.
struct CountedLoop {
    std::string counter;
    Span type; ///< Of the counter.
    Span bound;
    Span whole; ///< What the loop governs.
    std::vector<Span> statements;
};

/// The first token from `at` on that belongs to no preprocessor line.
std::size_t afterDirectives(const Code& code, std::size_t at);
/// The statements in a block, or the one statement.
std::vector<Span> statementsOf(const Code& code, Span statement);
/// What stands in the parentheses of a `for` or an `if`.
Span headOf(const Code& code, Span statement);
/// The statement that a `for` or an `if` governs.
Span governedBy(const Code& code, Span statement);
/// The statements around a token, outermost first, without blocks. In a snippet too.
std::vector<Span> statementsAround(const Code& code, std::size_t token);

bool isIfWithoutElse(const Code& code, Span statement);
/// `if (...) return;`
bool returnsEarly(const Code& code, Span statement);
/// Adds the parts of a condition that must all hold, or if `negated` must all fail.
void addGuards(const Code& code, Span condition, bool negated, std::vector<Guard>& guards);
/// Those of the `if` and `for` statements around a token, and of the early returns before it.
std::vector<Guard> guardsAround(const Code& code, std::size_t token);
/// Whether a token is evaluated whenever a statement that holds it is.
bool isUnconditionalIn(const Code& code, Span statement, std::size_t token);

std::optional<CountedLoop> countedLoopAt(const Code& code, Span statement);

/// The spaces that start a token's line.
std::string_view indentationAt(const Code& code, std::size_t token);

} // namespace warpscope::advice
