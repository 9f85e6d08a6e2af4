#pragma once

// A scenario may need other files: headers, a buffer's values, a trace, a GPU. An export carries
// them while they are small, so that it opens on a machine that has nothing else.

#include "model/scenario/scenario.h"

namespace warpscope {

/// Contents by relative path, with "/" between folders.
using CarriedFiles = std::map<std::string, std::string>;

inline constexpr std::uint64_t kMaxCarriedBytes = 1 << 20;
inline constexpr std::size_t kMaxCarriedFiles = 64;

struct NeededFiles {
    CarriedFiles files; ///< All of them or none.
    /// One that is too large or lies outside the scenario's folders, if any. The export then opens
    /// only beside the files.
    std::optional<std::string> leftOut;
};

/// Takes the text with its flags written in.
NeededFiles filesNeededBy(const Scenario& scenario);

/// Unless the scenario's folder holds these very files, gives it a temporary one that does. Throws
/// InputError for a path that leads out of that folder, and WriteError.
void provideFiles(Scenario& scenario, const CarriedFiles& files);

} // namespace warpscope
