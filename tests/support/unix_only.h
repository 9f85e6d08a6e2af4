#pragma once

#include <filesystem>

/// Opens a test that needs a shell, Unix programs, permissions or symbolic links.
#ifdef _WIN32
#define SKIP_UNLESS_UNIX() QSKIP("this needs Unix")
#else
#define SKIP_UNLESS_UNIX() static_cast<void>(0)
#endif

namespace warpscope::test {

/// The name by which a test reaches a file: that of a new link, or where making one takes
/// privileges, the file's own path.
inline std::string nameThroughLink(const std::filesystem::path& file,
                                   [[maybe_unused]] const std::filesystem::path& link) {
#ifdef _WIN32
    return file.generic_string();
#else
    std::filesystem::create_symlink(file, link);
    return link.filename().string();
#endif
}

} // namespace warpscope::test
