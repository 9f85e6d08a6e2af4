#pragma once

// CUDA C++ cannot give an array a cache operator, as a `//@ cache` line does. So a scenario with
// such lines is measured from its PTX, with the operator written into each access of the array.

#include "model/ptx/code/module.h"
#include "model/simulation/simulate.h"

namespace warpscope {

bool hasCacheLines(const Run& run);

/// The PTX of a compiled run, as one of its launches needs it. `module` is that PTX as read. Throws
/// InputError for an access that cannot take its operator.
std::string ptxWithCacheOperators(const Run& run, const LaunchReport& launch,
                                  const ptx::Module& module);

} // namespace warpscope
