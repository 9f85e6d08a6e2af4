#pragma once

#include <memory>
#include <span>
#include <string_view>

namespace warpscope {

class Decompressor {
public:
    enum class State {
        Unfinished,
        Finished, ///< The input may end here. Another compressed stream may also follow.
        Damaged,
        TooLarge, ///< It would need more memory than we allow.
    };

    Decompressor() = default;
    Decompressor(const Decompressor&) = delete;
    Decompressor& operator=(const Decompressor&) = delete;
    virtual ~Decompressor() = default;

    /// Moves both views past what it used. The input is empty only at the end of the file.
    virtual State decompress(std::string_view& input, std::span<char>& output) = 0;
    virtual const char* name() const = 0;
};

/// For data that starts as gzip, xz or zstd does, and otherwise null.
std::unique_ptr<Decompressor> decompressorFor(std::string_view head);

} // namespace warpscope
