#include "app/platform/header_folders.h"

#include "app/platform/real_path.h"

#include <QDir>

#include <array>

namespace warpscope {
namespace {

/// NVIDIA's samples keep Common/ three levels above a kernel.
constexpr int kMostLevelsUp = 4;

constexpr std::array kHeaderFolderNames{
    "include", "Include", "includes", "inc",         "headers",    "common",        "Common",
    "util",    "utils",   "src",      "src/include", "common/inc", "common/include"};

/// What lies in the root, the home folder or the temporary one belongs to no project of the user's.
bool holdsUnrelatedFiles(const std::filesystem::path& folder) {
    std::error_code ignored;
    return !folder.has_relative_path() || folder == "/usr" || folder == "/usr/local" ||
           std::filesystem::equivalent(folder, QDir::homePath().toStdU16String(), ignored) ||
           std::filesystem::equivalent(folder, QDir::tempPath().toStdU16String(), ignored);
}

} // namespace

std::vector<std::filesystem::path> usualHeaderFolders(const std::filesystem::path& folder) {
    std::error_code error;
    std::filesystem::path level = realPath(folder, error);
    std::vector<std::filesystem::path> folders;
    for (int up = 0; up <= kMostLevelsUp && (up == 0 || !holdsUnrelatedFiles(level)); ++up) {
        if (up > 0)
            folders.push_back(level);
        for (const char* name : kHeaderFolderNames) {
            // The toolkit's own headers are not the project's.
            if (std::filesystem::is_directory(level / name, error) &&
                !std::filesystem::exists(level / name / "cuda_runtime.h", error))
                folders.push_back(level / name);
        }
        if (std::filesystem::exists(level / ".git", error))
            break;
        level = level.parent_path();
    }
    return folders;
}

} // namespace warpscope
