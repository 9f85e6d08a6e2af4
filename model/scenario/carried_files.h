#pragma once

// A scenario may need other files: headers, a buffer's values, a trace, a GPU. An export carries
// those that its run read, and which name led to which file. So it reopens with the same counters
// on a machine that has nothing else, whatever folders and links the files were found through.

#include "model/scenario/sandbox.h"

namespace warpscope {

inline constexpr std::uint64_t kMaxCarriedBytes = 4 << 20;

/// Files are known by a key, which is a relative path with "/" between folders.
struct CarriedFiles {
    std::map<std::string, std::string> contents; ///< As stored, by key.
    /// From the key of the naming file (empty for the scenario) and the name as written, to a key.
    /// A key without contents is a file that was too large.
    std::map<std::pair<std::string, std::string>, std::string> lookups;

    /// The keys of the files that were too large.
    std::vector<std::string> leftOut() const;
    bool operator==(const CarriedFiles&) const = default;
};

/// The files in the scenario's log and, while there is room, the headers that other settings would
/// include.
CarriedFiles filesToCarry(const Scenario& scenario);

/// Whether a key names a file under the folder that it starts from.
bool staysInItsFolder(const std::string& key);

} // namespace warpscope
