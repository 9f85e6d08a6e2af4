#pragma once

// What editors, spreadsheets and slides put into text. All text in the engine is UTF-8.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace warpscope {

/// It stands for each byte of a file that was not valid in the file's encoding.
inline constexpr std::string_view kUndecodable = "\uFFFD";

/// With "\n" for each "\r\n" and each "\r".
std::string withUnixLineEnds(std::string_view text);

/// A character that word processors put in place of an ASCII one.
struct Lookalike {
    std::string_view typographic;
    std::string_view plain; ///< Empty for an invisible character.
};

/// The non-breaking space, dash, curly quote or the like that the text starts with.
std::optional<Lookalike> lookalikeAt(std::string_view text);
/// Replaces every lookalike. Lines keep their numbers, but columns may move.
std::string withPlainPunctuation(std::string_view text);

/// On one line, without the control characters that a terminal would obey.
std::string printable(std::string_view text);
std::size_t characterCount(std::string_view text);

} // namespace warpscope
