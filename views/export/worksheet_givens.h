#pragma once

#include "model/simulation/simulate.h"
#include "views/export/drawing.h"

namespace warpscope {

/// The code that leads to a request, its launch, variables and element size, and the earlier
/// requests that brought its lines into the caches.
Givens givensOf(const Run& run, const Step& step);

} // namespace warpscope
