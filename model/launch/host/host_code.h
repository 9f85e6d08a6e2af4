#pragma once

// Host code is never run. To learn a launch's values, the declarations and assignments on the way
// to it are followed for as long as they are constant, with the program taken to have no arguments.

#include "model/launch/request/launch_request.h"

namespace warpscope::source {

struct HostLaunch {
    const Item* function = nullptr;
    const Token* start = nullptr;
    std::string kernel; ///< Without its namespace.
};

/// Every `<<<` in the unit's host functions, in order.
std::vector<HostLaunch> findHostLaunches(const SourceUnit& unit);
/// Nothing if the launch cannot even be parsed.
std::optional<LaunchRequest> evaluateHostLaunch(Context& c, const HostLaunch& launch);

} // namespace warpscope::source
