#pragma once

#include "model/launch/host/real_launch.h"

namespace warpscope::source::host {

/// A launch of host code, as it is going to run.
struct LaunchAccount {
    const HostLaunch& launch;
    SourceRange range;
    std::optional<Dim3> givenGrid; ///< By a flag or a directive.
    std::optional<Dim3> givenBlock;
    std::vector<std::string> guesses; ///< The host variables that were guessed on the way to it.
    Launches rivals;                  ///< Those that might be made in its place.
    std::size_t others = 0;           ///< How many other launches of its kernel there are.
};

/// Says that the launch is taken from host code if every step to it was followed. Otherwise it says
/// what was assumed, and puts that on the record.
void noteHostLaunch(SourceUnit& unit, const LaunchAccount& account);

} // namespace warpscope::source::host
