#pragma once

#include <filesystem>

namespace warpscope {

/// std::filesystem::canonical, which under MinGW would leave links and junctions as they are.
std::filesystem::path realPath(const std::filesystem::path& path, std::error_code& error);

} // namespace warpscope
