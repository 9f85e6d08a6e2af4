#pragma once

#include <filesystem>
#include <vector>

namespace warpscope {

/// Where a project's build would usually be told to look for the headers of a source file in
/// `folder`: such folders as include/ and common/ in it and above it. The nearest come first.
std::vector<std::filesystem::path> usualHeaderFolders(const std::filesystem::path& folder);

} // namespace warpscope
