#pragma once

#include "model/base/file_handle.h"

#include <cstdint>
#include <span>

namespace warpscope {

/// A file in a private folder under the system's temporary one. Both go when this does. Every
/// member throws WriteError.
class TemporaryFile {
public:
    explicit TemporaryFile(const std::string& name);
    ~TemporaryFile();
    TemporaryFile(const TemporaryFile&) = delete;
    TemporaryFile& operator=(const TemporaryFile&) = delete;

    const std::filesystem::path& path() const { return path_; }
    /// Others who open the path see the bytes at once.
    void writeAt(std::uint64_t offset, std::string_view bytes);
    void readAt(std::uint64_t offset, std::span<char> bytes);

private:
    void seek(std::uint64_t offset);
    void removeFolder();

    std::filesystem::path path_;
    FileHandle file_;
};

} // namespace warpscope
