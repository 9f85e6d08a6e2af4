#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace warpscope {

enum class Compression { None, Gzip, Xz, Zstd };

/// From the first bytes of a file.
Compression compressionOf(std::string_view head);
/// From a name's ending: .gz, .xz or .zst.
Compression compressionNamedBy(const std::filesystem::path& path);
std::string compressed(std::string_view bytes, Compression compression);

} // namespace warpscope
