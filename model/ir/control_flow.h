#pragma once

#include "model/ir/ir.h"

namespace warpscope::ir {

std::vector<BlockId> successorsOf(const Block& block);

/// Drops unreachable blocks, joins straight runs, ends a block at each barrier, and orders the rest
/// so that every edge runs forward except one per loop, from its last block to its first.
///
/// The executor always runs the lanes that are furthest behind. In this order they catch up with
/// the others at the post-dominator, at the latest.
void arrangeBlocks(Kernel& kernel);

/// By register, the operands that name it.
std::vector<int> countReads(const Kernel& kernel);

/// Which registers may be read before they are next written, at the start of each block.
class Liveness {
public:
    Liveness() = default;
    explicit Liveness(const Kernel& kernel);

    static constexpr std::uint32_t kTemporary = ~std::uint32_t{0};

    /// Registers that carry a value between blocks are numbered densely. The rest are kTemporary.
    std::uint32_t numberOf(Reg reg) const { return numbers_[reg]; }
    std::uint32_t carriedCount() const { return carriedCount_; }
    bool isLive(BlockId block, std::uint32_t number) const {
        return (live_[block * words_ + number / 64] >> number % 64 & 1) != 0;
    }

private:
    std::vector<std::uint32_t> numbers_;
    std::uint32_t carriedCount_ = 0;
    std::size_t words_ = 0;
    std::vector<std::uint64_t> live_;
};

/// Visits every operand of a block, the branch condition last.
template <typename BlockType, typename Visit>
void forEachOperand(BlockType& block, Visit visit) {
    for (auto& instruction : block.instructions)
        for (auto& operand : instruction.operands)
            visit(operand);
    if (block.terminator.kind == Terminator::Kind::Branch)
        visit(block.terminator.condition);
}

} // namespace warpscope::ir
