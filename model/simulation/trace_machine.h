#pragma once

// A trace recorded on one GPU may be replayed on any other, even one that could not have run it.

#include "model/gpu/occupancy.h"
#include "model/trace/trace_sink.h"

namespace warpscope {

/// How a trace names a GPU. One from a user's file may have the same `arch` as a built-in one.
std::string tracedArchOf(const Gpu& gpu);

/// What the user chose, and for the rest what the trace was recorded with.
Settings settingsForTrace(const TracedLaunch& first, const Settings& chosen,
                          Diagnostics& diagnostics);

LaunchShape shapeOfTraced(const TracedLaunch& launch);

/// A launch that the GPU could not run gets a warning, and the most of it that fits.
Occupancy occupancyForTrace(const Machine& machine, const LaunchShape& shape,
                            Diagnostics& diagnostics);

} // namespace warpscope
