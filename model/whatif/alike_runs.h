#pragma once

#include "model/simulation/simulate.h"

namespace warpscope {

/// Runs the two sides of a comparison. A side that leaves the front end to Auto follows the other,
/// so that no difference stems from that, unless the flags of the two name different front ends.
std::array<Run, 2> simulateAlike(const Scenario& first, const Scenario& second,
                                 const RunOptions& options);

} // namespace warpscope
