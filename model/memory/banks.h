#pragma once

#include "model/memory/footprint.h"

namespace warpscope {

/// Counts the wavefronts of a shared-memory request. With an outcome, it also lists them.
void serveBanks(const Machine& machine, const Request& request, Footprint& footprint,
                Outcome* outcome);

} // namespace warpscope
