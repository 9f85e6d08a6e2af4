#pragma once

// Unlike <cctype>, these do not depend on the locale, which Qt takes from the desktop.

#include <algorithm>
#include <string>
#include <string_view>

namespace warpscope {

constexpr bool isDecimalDigit(char c) {
    return c >= '0' && c <= '9';
}

constexpr bool isLetterOrDigit(char c) {
    return isDecimalDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

constexpr bool isNameByte(char c) {
    return isLetterOrDigit(c) || c == '_';
}

/// nvcc and PTX also allow a dollar sign in a name.
constexpr bool isWordCharacter(char c) {
    return isNameByte(c) || c == '$';
}

/// A name as C has it.
constexpr bool isPlainName(std::string_view text) {
    return !text.empty() && !isDecimalDigit(text.front()) && std::ranges::all_of(text, isNameByte);
}

inline std::string lowercased(std::string_view text) {
    std::string result(text);
    for (char& letter : result) {
        if (letter >= 'A' && letter <= 'Z')
            letter = static_cast<char>(letter - 'A' + 'a');
    }
    return result;
}

/// Only its letters and digits, in lower case: "Lane 0" and "lane_0" are both "lane0".
inline std::string spellingKey(std::string_view text) {
    std::string key = lowercased(text);
    std::erase_if(key, [](char c) { return !isLetterOrDigit(c); });
    return key;
}

} // namespace warpscope
