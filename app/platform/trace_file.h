#pragma once

#include "model/simulation/simulate.h"

namespace warpscope {

/// Writes the scenario's native trace to a file, unless the run fails. Throws WriteError and
/// Cancelled.
Run exportTrace(const Scenario& scenario, const std::filesystem::path& path,
                const Control& control = {});

} // namespace warpscope
