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

inline std::filesystem::path pathFromUtf8(std::string_view text) {
    return std::u8string(text.begin(), text.end());
}

} // namespace warpscope
