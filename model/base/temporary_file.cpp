#include "model/base/temporary_file.h"

#include "model/base/atomic_file.h"

#include <algorithm>
#include <climits>

namespace warpscope {

TemporaryFile::TemporaryFile(const std::string& name) {
    namespace fs = std::filesystem;
    std::error_code error;
    const fs::path root = fs::temp_directory_path(error);
    path_ = root / randomFileName() / name;
    if (error || !fs::create_directory(path_.parent_path(), error))
        throw WriteError("a temporary file", error.message());
    fs::permissions(path_.parent_path(), fs::perms::owner_all, error);
    file_ = openFile(path_, "w+bx");
    if (!file_) {
        const std::string cause = lastSystemError();
        removeFolder();
        throw WriteError(path_, cause);
    }
    std::setvbuf(file_.get(), nullptr, _IONBF, 0);
}

TemporaryFile::~TemporaryFile() {
    file_.reset();
    removeFolder();
}

void TemporaryFile::removeFolder() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
    std::filesystem::remove(path_.parent_path(), ignored);
}

void TemporaryFile::seek(std::uint64_t offset) {
    // In steps, since a long may have only 32 bits.
    int origin = SEEK_SET;
    do {
        const std::uint64_t step = std::min<std::uint64_t>(offset, LONG_MAX);
        if (std::fseek(file_.get(), static_cast<long>(step), origin) != 0)
            throw WriteError(path_, lastSystemError());
        offset -= step;
        origin = SEEK_CUR;
    } while (offset > 0);
}

void TemporaryFile::writeAt(std::uint64_t offset, std::string_view bytes) {
    seek(offset);
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size())
        throw WriteError(path_, lastSystemError());
}

void TemporaryFile::readAt(std::uint64_t offset, std::span<char> bytes) {
    seek(offset);
    if (std::fread(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size())
        throw WriteError(path_, "what was written cannot be read back");
}

} // namespace warpscope
