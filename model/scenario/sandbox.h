#pragma once

// A scenario reads only regular files under its own folder and under the folders that the user
// names. Each file that a run finds is noted, so that an export can carry exactly those.

#include "model/base/files.h"
#include "model/scenario/scenario.h"

#include <mutex>
#include <set>

namespace warpscope {

/// A file that a scenario asked for and got.
struct FileRead {
    std::string name;           ///< As written.
    std::filesystem::path from; ///< The file that names it. Empty for the scenario itself.
    InputFile file;
};

/// Several threads may use it at once.
class FileLog {
public:
    /// A repeat is left out.
    void add(const FileRead& read);
    void addAll(const FileLog& other);
    /// In the order of reading, so that each follows the file that names it.
    std::vector<FileRead> reads() const;

private:
    mutable std::mutex mutex_;
    std::vector<FileRead> reads_;
    std::set<std::pair<std::filesystem::path, std::string>> queries_;
};

/// Looks for a file on the scenario's behalf, and notes it in the scenario's log.
FileLookup findFile(const Scenario& scenario, const std::string& name,
                    FileQuery::Search search = FileQuery::Search::Folders,
                    const std::filesystem::path& from = {});

/// A built-in GPU, or one from a file, which is tried beside the scenario first. Throws InputError.
std::shared_ptr<const Gpu> findGpu(std::string_view name, const Scenario& scenario);
/// As configure(), but the settings may name a GPU file.
Machine machineFor(const Scenario& scenario, const Settings& settings, Diagnostics& diagnostics);

} // namespace warpscope
