#pragma once

// A compiler keeps a thread's array in registers if, once the loops of fixed count are unrolled,
// every index is a constant. So a register here is "fixed" unless it depends on the thread, on data
// or on a parameter, either by its operands or by the branches and loops around its assignments.

#include "model/cuda/lowering/context.h"

namespace warpscope::source {

/// Decides for each of the kernel's local arrays, says so in a note, and takes the sites from the
/// accesses that stay in registers.
void placeThreadArrays(Context& c, int registerLimit);

} // namespace warpscope::source
