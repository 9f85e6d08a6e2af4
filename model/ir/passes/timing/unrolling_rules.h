#pragma once

#include "model/ir/passes/timing/unrolled_code.h"

namespace warpscope::ir::timing {

// Both take code whose instructions have been selected, and return whether they added anything.

/// Chooses the loops of a small fixed count, from the inside outwards: one more level each time.
bool unrollWholeLoops(const UnrolledCode& code, Unrollings& unrollings);
/// Chooses how many turns at a time the other innermost loops make.
bool unrollInPart(const UnrolledCode& code, bool isAsWritten, Unrollings& unrollings);

} // namespace warpscope::ir::timing
