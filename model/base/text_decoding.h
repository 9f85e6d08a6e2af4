#pragma once

// Text as editors, spreadsheets and slides save it, turned into the plain UTF-8 that we read.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace warpscope {

enum class TextEncoding { Bytes, Utf16LittleEndian, Utf16BigEndian };

struct DetectedEncoding {
    TextEncoding encoding = TextEncoding::Bytes;
    std::size_t markBytes = 0; ///< Of the byte-order mark, if there is one.
};

/// From the first bytes of a file. UTF-16 is also recognised without its mark.
DetectedEncoding detectEncoding(std::string_view head);

/// Appends the whole characters of `bytes` as UTF-8, and returns how many bytes they took.
std::size_t appendUtf16(std::string& text, std::string_view bytes, TextEncoding encoding);

/// Keeps what is valid UTF-8, and reads every other byte as Windows-1252, which includes Latin-1.
std::string toValidUtf8(std::string_view bytes);

/// A whole file as valid UTF-8, with "\n" line ends and no byte-order mark.
std::string decodeText(std::string_view bytes);

/// A character that word processors put in place of an ASCII one.
struct Lookalike {
    std::string_view typographic;
    std::string_view plain; ///< Empty for an invisible character.
};

/// The non-breaking space, dash, curly quote or the like that the text starts with.
std::optional<Lookalike> lookalikeAt(std::string_view text);
/// Replaces every lookalike. Lines keep their numbers, but columns may move.
std::string withPlainPunctuation(std::string_view text);

/// Valid UTF-8 on one line, without the control characters that a terminal would obey.
std::string printable(std::string_view bytes);
std::size_t characterCount(std::string_view text);

} // namespace warpscope
