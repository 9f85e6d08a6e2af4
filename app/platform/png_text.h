#pragma once

// Text chunks of PNG files, through libpng, since the command line does without QtGui.

#include <optional>
#include <string>
#include <string_view>

namespace warpscope {

bool startsAsPng(std::string_view bytes);
/// The same file with one more tEXt chunk.
std::string pngWithText(std::string_view png, std::string_view keyword, std::string_view text);

struct PngText {
    std::optional<std::string> text;
    bool damaged = false; ///< The file could not be read to its end.
};
/// The text under this keyword, compressed or not.
PngText textInPng(std::string_view png, std::string_view keyword);

} // namespace warpscope
