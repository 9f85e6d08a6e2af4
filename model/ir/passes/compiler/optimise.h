#pragma once

// Our imitation of NVIDIA's compiler and assembler, for programs from the built-in front end.

#include "model/base/control.h"
#include "model/ir/ir.h"

namespace warpscope::passes {

/// Removes, moves and merges accesses as nvcc would. Those that remain keep their sites. Throws
/// InputError for a kernel that is too large to analyse.
ir::Program optimised(ir::Program program, int computeCapability, const Control& control);

/// What a compiler finds pointless in a program as written.
struct DeadCode {
    /// No kernel has any effect that outlasts it, so that nothing is left of them.
    bool everything = true;
    std::vector<Site> loads;       ///< Those whose values nothing uses.
    std::vector<ArrayInfo> arrays; ///< The shared ones that nothing reads.
};

DeadCode deadCodeIn(const ir::Program& program, const Control& control);

} // namespace warpscope::passes
