#pragma once

#include "model/simulation/simulate.h"

namespace warpscope {

/// Replays the trace that the run's preamble names, and fills in the rest of the run, its machine
/// first: the GPU defaults to the trace's own. Throws InputError.
void replayTrace(Run& run, const RunOptions& options);

} // namespace warpscope
