#pragma once

#include "model/ir/ir.h"

namespace warpscope::ir {

namespace timing {

struct Node;

/// From a comparison to the branch that tests it, and from that to the next instruction.
inline constexpr std::uint8_t kBranchTestCycles = 14;

/// The instructions that NVIDIA's assembler usually makes of a node alone, in order, with their
/// kinds and pipes.
std::vector<TimedOp> usualOpsOf(const Node& node);

} // namespace timing

/// TimedOp::amount of a product on the tensor cores.
std::uint32_t tensorWorkOf(const Instruction& product);

} // namespace warpscope::ir
