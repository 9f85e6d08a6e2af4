#pragma once

#include "model/ir/ir.h"

namespace warpscope::ir {

/// Sets Site::loadsInFlight for each load, for the time estimate. The kernel must be specialised
/// from the original, and not yet sliced.
void markLoadOverlap(Kernel& kernel, const Kernel& original, const std::vector<Array>& arrays);

} // namespace warpscope::ir
