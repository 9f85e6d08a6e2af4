#pragma once

#include "model/executor/warp.h"

namespace warpscope::ir {

/// Runs the warp's current step, which is a shuffle, vote, match or warp reduction.
void runCollective(const CodeStep& step, const StepDetail& detail, Warp& warp,
                   WarpArithmetic& arithmetic);

} // namespace warpscope::ir
