#pragma once

// A unit's launches with their kernels as the built-in front end lowers them. The compiled front
// end makes its guesses from these too, so that both arrive at the same launch.

#include "model/launch/planner.h"

namespace warpscope::source {

struct LoweredLaunches {
    std::unique_ptr<Context> context;
    std::vector<PlannedLaunch> launches;
    /// The first of the context's arrays are the launches' buffers. The kernels made the rest.
    std::size_t bufferCount = 0;
    Inputs::Mark beforeLowering;
    /// Why a kernel could not be lowered. It and the later ones are missing from their launches.
    std::optional<InputError> failure;
};

/// The launches still have their gaps.
LoweredLaunches lowerLaunches(SourceUnit& unit);

} // namespace warpscope::source
