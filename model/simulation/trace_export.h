#pragma once

#include "model/simulation/simulate.h"

namespace warpscope {

/// Runs the scenario without sampling and writes every request as a native trace, which replays to
/// the same counters. If the run fails, no file is written. Throws WriteError and Cancelled.
Run exportTrace(const Scenario& scenario, const std::filesystem::path& path,
                const Control& control = {});

} // namespace warpscope
