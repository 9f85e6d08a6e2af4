#pragma once

#include "model/scenario/scenario.h"

namespace warpscope::source {

/// The files that a scenario may read: regular files under its own folder and under the folders
/// that the user names, once symbolic links are resolved.
class Sandbox {
public:
    explicit Sandbox(const Scenario& scenario);

    struct Lookup {
        std::optional<std::filesystem::path> path;
        /// The name leads out of the folders, or to something other than a regular file.
        bool refused = false;
    };

    /// Looks in the folder `beside`, then in each allowed folder.
    Lookup find(const std::string& name, const std::filesystem::path& beside = {}) const;
    /// As UTF-8 with "\n" line ends. Throws InputError, at `range`, for a file past `maxBytes`.
    static std::string read(const std::filesystem::path& path, std::uint64_t maxBytes,
                            const SourceRange& range);

private:
    bool contains(const std::filesystem::path& path) const;

    std::vector<std::filesystem::path> folders;
};

} // namespace warpscope::source
