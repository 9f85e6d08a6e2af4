#pragma once

#include "model/base/file_handle.h"
#include "model/trace/decompressor.h"

#include <optional>

namespace warpscope {

/// Something that can be read more than once: a file, or bytes in memory.
struct InputFile {
    std::filesystem::path path;
    std::string name;                      ///< In diagnostics.
    std::optional<std::string_view> bytes; ///< In place of the path.
};

/// The bytes of a file, decompressed if need be. Every member throws InputError.
class InputBytes {
public:
    explicit InputBytes(const InputFile& file);

    /// Fills the whole buffer unless the input ends, and returns the number of bytes.
    std::size_t read(std::span<char> buffer);
    /// The rest, but at most `maxBytes`.
    std::string readUpTo(std::size_t maxBytes);

    /// Whether it has grown far more than real traces do, so that the limit may lie ahead.
    bool growsSuspiciously() const;
    double fractionRead() const;
    /// Whether compressed data ended before its end marker.
    bool cutOff() const { return cutOff_; }

private:
    void refill();
    void copyInto(std::span<char>& output);
    void decompressInto(std::span<char>& output);

    std::string name_;
    FileHandle file_;
    std::string chunk_;
    std::string_view unread_; ///< Of bytes in memory, beyond the pending ones.
    std::string_view pending_;
    std::unique_ptr<Decompressor> decompressor_;
    std::uint64_t storedBytes_ = 0;
    std::uint64_t fetchedBytes_ = 0;
    std::uint64_t deliveredBytes_ = 0;
    bool ended_ = false;
    bool cutOff_ = false;
};

} // namespace warpscope
