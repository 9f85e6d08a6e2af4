#pragma once

#include "model/memory/footprint.h"

namespace warpscope {

/// Turns a global, local or constant request into lines and transactions. The footprint's path
/// must be set. With an outcome, it also lists the passes and the lanes of each line.
void coalesce(const Gpu& gpu, const Request& request, Footprint& footprint, Outcome* outcome);

} // namespace warpscope
