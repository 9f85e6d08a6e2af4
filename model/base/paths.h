#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace warpscope {

/// Paths as UTF-8, whatever the system's own encoding is.
inline std::string utf8Of(const std::filesystem::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

/// What follows the last slash or backslash, since the path may come from another system.
inline std::string withoutFolders(std::string_view path) {
    return std::string(path.substr(path.find_last_of("/\\") + 1));
}

inline std::filesystem::path pathFromUtf8(std::string_view text) {
    return std::u8string(text.begin(), text.end());
}

} // namespace warpscope
