#pragma once

#include "model/ir/passes/timing/unrolled_code.h"

namespace warpscope::ir::timing {

/// Lays out the selected instructions with their branches, and says what each must wait for.
TimedCode placeWaits(UnrolledCode code, const Kernel& kernel);

} // namespace warpscope::ir::timing
