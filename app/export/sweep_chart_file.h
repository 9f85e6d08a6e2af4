#pragma once

#include "app/cli/command.h"
#include "model/whatif/sweep.h"

namespace warpscope {

/// What `sweep -o CHART` does with its points.
void writeSweepChart(const Sweep& sweep, const Metric& metric, const Invocation& invocation);

} // namespace warpscope
