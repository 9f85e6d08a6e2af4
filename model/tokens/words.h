#pragma once

#include "model/base/dim3.h"

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace warpscope::source {

inline bool isOneOf(std::string_view word, std::initializer_list<std::string_view> choices) {
    return std::ranges::find(choices, word) != choices.end();
}

bool containsAnyOf(std::string_view text, std::initializer_list<std::string_view> parts);
std::string_view trimmed(std::string_view text);
/// "c" for "a::b::c".
std::string_view unqualified(std::string_view name);
/// "32, 8": without the ones at its end.
std::string sidesOf(const Dim3& size, std::string_view comma);
/// In quotes, and clipped.
std::string inQuotes(std::string_view text);
/// " Did you mean 'x'?" for the candidate that `word` is most likely a misspelling of, or nothing.
std::string didYouMean(std::string_view word, std::span<const std::string> candidates);

} // namespace warpscope::source
