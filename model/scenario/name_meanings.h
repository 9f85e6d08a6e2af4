#pragma once

// What programmers usually mean by a name. Only whole words count, so `percentile` is no tile. The
// way in which a kernel uses a value says more, and names settle what that leaves open.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpscope::source {

enum class Meaning {
    None,
    Size,    ///< n, count, length
    Columns, ///< width, cols
    Rows,    ///< height, rows
    Pitch,   ///< pitch, lda: the distance between rows
    Step,    ///< stride, incx: between elements or between rows
    Batch,
    Channels,
    Heads,
    HeadSize,
    Bins,
    Tile, ///< TILE, BLOCK_SIZE, threads
    WarpSize,
    Window, ///< The side of a convolution's mask.
    Margin, ///< Its radius, padding or dilation.
    Groups,
    Repeats,
    Offset,
};

inline constexpr std::int64_t kAssumedSize = 1024;

/// In lower case, split at capitals, digits and underscores: "tile", "a", "2" for `tileA_2`.
std::vector<std::string> wordsOf(std::string_view name);
bool hasWord(std::string_view name, std::initializer_list<std::string_view> words);
Meaning meaningOf(std::string_view name);

/// A default that suits the name: 1024 for a size, the block's width for a tile, 1 if the name
/// says nothing.
std::int64_t plausibleValue(std::string_view name, std::int64_t blockWidth);
/// For the window of a convolution or a pooling: 3 for a side, and 1 for its radius, stride or
/// padding.
std::optional<std::int64_t> usualWindowValue(std::string_view name);
/// Two or three values that real programs have in place of `value`.
std::vector<std::int64_t> otherPlausibleValues(std::string_view name, std::int64_t value);

} // namespace warpscope::source
