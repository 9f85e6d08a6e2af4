#pragma once

// Turns a launch of host code into a request, with gaps for what is not known.

#include "model/launch/host/follow/course.h"
#include "model/launch/request/launch_request.h"

namespace warpscope::source::host {

/// Nothing if a side is not known, or is a zero that some call was to fill in.
std::optional<Dim3> shapeOf(const std::array<HostValue, 3>& sides);
Doubt doubtOf(const std::array<HostValue, 3>& sides);
/// The first doubt about whether the launch is made, or about any of its values but floats.
Doubt doubtOf(const HostLaunch& launch);
/// Whether the kernel, its template arguments, its shared memory and its integers are all known.
bool knowsArguments(const HostLaunch& launch);

/// `rivals` are launches that might be made in its place, whose values are tried as alternatives.
LaunchRequest requestOf(Context& c, const HostLaunch& launch, const std::string& kernel,
                        std::span<const HostLaunch* const> rivals = {});

} // namespace warpscope::source::host
