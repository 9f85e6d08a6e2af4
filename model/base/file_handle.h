#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace warpscope {

struct FileCloser {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
/// C's files, because they say why an operation failed and streams do not.
using FileHandle = std::unique_ptr<std::FILE, FileCloser>;

/// Takes a mode of fopen. Null on failure: lastSystemError() then says why.
FileHandle openFile(const std::filesystem::path& path, const char* mode);
/// "No space left on device"
std::string lastSystemError();

/// Paths as UTF-8, whatever the system's own encoding is.
std::string utf8Of(const std::filesystem::path& path);
std::filesystem::path pathFromUtf8(std::string_view text);
/// A name such as ".warpscope-3f9a0c11d2e4b657" that no other file is likely to have.
std::string randomFileName();

} // namespace warpscope
