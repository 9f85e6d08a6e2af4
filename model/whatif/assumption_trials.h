#pragma once

// Finds out which guesses matter. Each assumption's other plausible values are tried in turn, and
// it decides if one of them changes what an access costs.

#include "model/simulation/simulate.h"

namespace warpscope {

/// Simulates, and then sets `decides` and `effects` of the run's assumptions.
Run simulateAndWeigh(const Scenario& scenario, const RunOptions& options = {});

} // namespace warpscope
