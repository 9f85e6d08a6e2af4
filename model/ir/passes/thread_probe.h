#pragma once

// Follows one thread through a kernel, to learn which addresses its accesses have. Memory holds
// made-up values that depend only on the array's name and the offset, so two translations of one
// kernel take the same way and touch the same places.

#include "model/ir/ir.h"

namespace warpscope::ir {

struct ProbedAccess {
    std::uint32_t site = 0;
    std::uint64_t arrayKey = 0; ///< The same for arrays of one name and space in any program.
    std::int64_t offsetBytes = 0;
};

/// Every element that the thread moves, in order, until it ends or has run long enough. The thread
/// and its block are given by their linear numbers.
std::vector<ProbedAccess> probeThread(const Launch& launch, const std::vector<Array>& arrays,
                                      std::uint64_t block, std::uint64_t thread);

} // namespace warpscope::ir
