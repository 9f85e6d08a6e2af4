#pragma once

#include "model/launch/host/follow/program.h"
#include "model/launch/host/real_launch.h"

namespace warpscope::source {

/// Picks launches out of a course.
using LaunchSelector = std::function<host::Launches(const host::Course&)>;

struct FollowedLaunches {
    host::CourseOptions options;
    std::shared_ptr<const host::Course> course;
    host::Launches launches; ///< They lie in the course.
};

FollowedLaunches followLaunches(host::HostProgram& program, host::CourseOptions options,
                                const LaunchSelector& select);

/// A launch often hangs on a size or a choice that the program reads when it runs. Such variables
/// become inputs, so that the host's own formulas give the shape and the arguments. Returns
/// `followed` if no guess makes a sensible launch.
FollowedLaunches withGuessedInputs(host::HostProgram& program, FollowedLaunches followed,
                                   const LaunchSelector& select);

} // namespace warpscope::source
