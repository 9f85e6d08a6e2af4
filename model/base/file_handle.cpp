#include "model/base/file_handle.h"

#include <fmt/format.h>

#include <cerrno>
#include <random>

namespace warpscope {

FileHandle openFile(const std::filesystem::path& path, const char* mode) {
    return FileHandle(std::fopen(path.string().c_str(), mode));
}

std::string lastSystemError() {
    return std::generic_category().message(errno);
}

std::string utf8Of(const std::filesystem::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

std::filesystem::path pathFromUtf8(std::string_view text) {
    return std::u8string(text.begin(), text.end());
}

std::string randomFileName() {
    std::random_device random;
    return fmt::format(".warpscope-{:08x}{:08x}", random(), random());
}

} // namespace warpscope
