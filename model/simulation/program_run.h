#pragma once

#include "model/simulation/simulate.h"

namespace warpscope {

/// Runs each launch on the run's machine, and fills in its report, recording and warnings. Throws
/// InputError, with the run filled in up to the error.
void runProgram(ir::Program program, Run& run, const RunOptions& options);

} // namespace warpscope
