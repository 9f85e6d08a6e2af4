#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpscope {

struct Reencoded {
    std::string bytes;
    /// Why writing them could change something that the user did not edit, as a sentence.
    std::optional<std::string> risk;
};

/// The bytes for `text`, which is an edit of what `oldBytes` decode to. All that was not edited
/// stays as it was: the encoding, its mark, each line's end, and bytes that could not be decoded.
Reencoded reencode(std::string_view oldBytes, std::string_view text);

} // namespace warpscope
