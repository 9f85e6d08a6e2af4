#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpscope {

struct DiffLine {
    enum class Kind {
        Hunk, ///< "@@ -4,3 +4,3 @@"
        Same,
        Removed,
        Added,
    };

    Kind kind = Kind::Same;
    int line = 0; ///< In the new text, or in the old one if it was removed.
    std::string text;
};

/// The changed lines with some context, in hunks.
std::vector<DiffLine> diffLines(std::string_view before, std::string_view after,
                                std::size_t context = 1);
/// "+", "-" or a space, and nothing for a hunk's heading.
const char* markOf(DiffLine::Kind kind);
/// In the unified format, without the file names.
std::string diffText(const std::vector<DiffLine>& diff);

} // namespace warpscope
