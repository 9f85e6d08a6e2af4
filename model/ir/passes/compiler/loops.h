#pragma once

#include "model/ir/passes/draft/flow.h"

#include <set>

namespace warpscope::passes {

/// A loop with one way in and one edge that repeats it.
struct Loop {
    ir::BlockId before = 0; ///< The block that enters it.
    ir::BlockId header = 0;
    ir::BlockId latch = 0;           ///< The block that repeats it.
    std::vector<ir::BlockId> blocks; ///< In Flow::order.
    std::set<ir::BlockId> members;
    std::vector<ir::BlockId> exiting; ///< The blocks that can leave it.
    bool innermost = true;

    bool contains(ir::BlockId block) const { return members.contains(block); }
};

/// Inner loops come before those around them. Loops of other shapes are left out.
std::vector<Loop> loopsOf(const Flow& flow);

void redirect(ir::Terminator& terminator, ir::BlockId from, ir::BlockId to);
/// Adds a block that only jumps to `target`.
ir::BlockId addBlockBefore(Code& code, ir::BlockId target);

} // namespace warpscope::passes
