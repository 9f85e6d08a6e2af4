#pragma once

#include "model/base/file_handle.h"

#include <stdexcept>

namespace warpscope {

/// "cannot write out.svg: No space left on device"
class WriteError : public std::runtime_error {
public:
    WriteError(const std::filesystem::path& path, const std::string& cause);
};

/// Writes beside the target and renames at the end, so that a failure or a cancelled job leaves an
/// earlier file whole and no partial one. Links are followed, and a device or pipe is written
/// directly. Every member throws WriteError.
class AtomicFile {
public:
    explicit AtomicFile(std::filesystem::path target);
    /// Discards what was not committed.
    ~AtomicFile();
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;

    void write(std::string_view bytes);
    /// For a library or program that opens the file itself. It has the target's extension.
    const std::filesystem::path& temporaryPath() const { return temporary_; }
    void commit();

private:
    std::filesystem::path target_;
    std::filesystem::path destination_; ///< Empty when there is nothing to rename.
    std::filesystem::path temporary_;
    FileHandle file_;
};

void writeFileAtomically(const std::filesystem::path& path, std::string_view bytes);

} // namespace warpscope
