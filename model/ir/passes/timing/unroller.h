#pragma once

#include "model/ir/control_flow.h"
#include "model/ir/passes/timing/targets.h"

namespace warpscope::ir::timing {

/// What holds of a specialised kernel however it is unrolled.
struct KernelFacts {
    KernelFacts(const Kernel& kernel, const Launch& launch, const std::vector<Array>& arrays);

    const Kernel& kernel;
    Targets targets;
    /// By block, the last block of the loop that starts there, or kNone.
    std::vector<BlockId> loopEnds;
    /// By block, the registers that bring a value there which depends on the way.
    std::vector<std::vector<Reg>> variables;
};

/// A loop that has no entry stays as it is.
UnrolledCode unroll(const KernelFacts& facts, const Unrollings& unrollings);

} // namespace warpscope::ir::timing
