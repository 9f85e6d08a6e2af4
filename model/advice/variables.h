#pragma once

// What expressions are made of, and whether their values can change. Where the tokens leave doubt,
// each answer is the one that stops a rewrite.

#include "model/advice/code.h"

#include <functional>

namespace warpscope::advice {

Span withoutParentheses(const Code& code, Span expression);
/// The operands of `a + b + c` or of `a * b * c`. The whole, if another operator joins them too.
std::vector<Span> operandsOf(const Code& code, Span expression, std::string_view sign);
std::optional<std::uint64_t> integerOf(const Code& code, Span expression);
/// A name with the subscripts and members that follow it.
Span accessAt(const Code& code, std::size_t name);
/// Whether a `&` or a `*` stands before its one operand.
bool isPrefixAt(const Code& code, std::size_t sign);

/// Whether an access is assigned, counted up or down, or handed to something that could do so.
bool isWrittenAt(const Code& code, Span access);
/// Whether the variable that a token names may change there. What a pointer points to is no part
/// of it.
bool changesAt(const Code& code, std::size_t name);
/// Whether a token starts a store to anything but the thread's own variables.
bool storesToMemoryAt(const Code& code, std::size_t token);
/// Whether a variable of an expression may change, or is declared, within some other tokens.
bool changesWithin(const Code& code, Span expression, Span tokens);
bool hasSideEffects(const Code& code, Span expression);
/// Whether some tokens touch no memory and call only CUDA's arithmetic, so that any thread may run
/// them.
bool onlyComputes(const Code& code, Span tokens);

/// An expression without its parentheses or, for a variable that keeps it, its first value.
Span definitionOf(const Code& code, Span expression);
/// Whether a name passes a test in an expression, or in the macros and constants that it rests on.
bool dependsOn(const Code& code, Span expression,
               const std::function<bool(std::size_t name)>& test);
/// Whether an expression has one value for a whole launch.
bool isUniform(const Code& code, Span expression);
/// What an expression is less than at some place, by a uniform test of the code's own.
std::optional<Span> upperBoundOf(const Code& code, Span expression, std::size_t place);

} // namespace warpscope::advice
