#pragma once

// Bytes become text here and nowhere else. They are UTF-8 unless a byte-order mark says otherwise,
// and a byte that cannot be decoded becomes U+FFFD.

#include "model/base/files.h"

namespace warpscope {

class InputBytes;

/// Whether a file that starts with these bytes says that it is UTF-16 or UTF-32.
bool hasWideCharacters(std::string_view head);
/// A whole text as valid UTF-8, with "\n" line ends and no byte-order mark.
std::string decodeText(std::string_view bytes);
/// The same a piece at a time, with the line ends as they are.
std::unique_ptr<TextStream> decodedStream(InputBytes bytes);

} // namespace warpscope
