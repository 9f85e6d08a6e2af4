#include "model/ir/control_flow.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace warpscope::ir {
namespace {

constexpr std::size_t kMaxLivenessWords = std::size_t{1} << 25;

Terminator jumpTo(BlockId target, SourceRange range) {
    return {.kind = Terminator::Kind::Jump, .target = target, .range = range};
}

template <typename Rename>
void renameTargets(Terminator& terminator, Rename rename) {
    if (terminator.kind == Terminator::Kind::Jump || terminator.kind == Terminator::Kind::Branch)
        terminator.target = rename(terminator.target);
    if (terminator.kind == Terminator::Kind::Branch)
        terminator.otherwise = rename(terminator.otherwise);
}

void reorderBlocks(Kernel& kernel, const std::vector<BlockId>& order) {
    std::vector<BlockId> places(kernel.blocks.size());
    std::vector<Block> blocks;
    for (const BlockId block : order) {
        places[block] = static_cast<BlockId>(blocks.size());
        blocks.push_back(std::move(kernel.blocks[block]));
    }
    for (Block& block : blocks)
        renameTargets(block.terminator, [&](BlockId target) { return places[target]; });
    kernel.blocks = std::move(blocks);
}

/// Reverse post-order, with a branch's first target before its second, as in the source.
void keepReachableBlocks(Kernel& kernel) {
    std::vector<BlockId> order;
    std::vector<bool> seen(kernel.blocks.size());
    std::vector<std::pair<BlockId, std::vector<BlockId>>> path{{0, successorsOf(kernel.blocks[0])}};
    seen[0] = true;
    while (!path.empty()) {
        auto& [block, unvisited] = path.back();
        if (unvisited.empty()) {
            order.push_back(block);
            path.pop_back();
            continue;
        }
        const BlockId next = unvisited.back();
        unvisited.pop_back();
        if (!seen[next])
            path.emplace_back(next, successorsOf(kernel.blocks[next]));
        seen[next] = true;
    }
    std::ranges::reverse(order);
    reorderBlocks(kernel, order);
}

std::vector<std::vector<BlockId>> predecessorsIn(const Kernel& kernel) {
    std::vector<std::vector<BlockId>> predecessors(kernel.blocks.size());
    for (BlockId block = 0; block < kernel.blocks.size(); ++block)
        for (const BlockId next : successorsOf(kernel.blocks[block]))
            predecessors[next].push_back(block);
    return predecessors;
}

void joinStraightRuns(Kernel& kernel) {
    const auto predecessors = predecessorsIn(kernel);
    for (BlockId first = 0; first < kernel.blocks.size(); ++first) {
        Block& block = kernel.blocks[first];
        while (block.terminator.kind == Terminator::Kind::Jump && block.terminator.target > first &&
               predecessors[block.terminator.target].size() == 1) {
            Block next = std::exchange(kernel.blocks[block.terminator.target], {});
            std::ranges::move(next.instructions, std::back_inserter(block.instructions));
            block.terminator = next.terminator;
        }
    }
}

void splitAtBarriers(Kernel& kernel) {
    for (std::size_t block = 0, count = kernel.blocks.size(); block < count; ++block) {
        Block whole = std::exchange(kernel.blocks[block], {});
        std::size_t piece = block;
        for (Instruction& instruction : whole.instructions) {
            const Instruction& moved =
                kernel.blocks[piece].instructions.emplace_back(std::move(instruction));
            if (moved.opcode != Opcode::Barrier)
                continue;
            kernel.blocks[piece].terminator =
                jumpTo(static_cast<BlockId>(kernel.blocks.size()), moved.range);
            piece = kernel.blocks.size();
            kernel.blocks.emplace_back();
        }
        kernel.blocks[piece].terminator = whole.terminator;
    }
}

/// Without this, lanes that `continue` would start the next iteration before the others finish
/// theirs.
void giveEachLoopOneLatch(Kernel& kernel) {
    const auto predecessors = predecessorsIn(kernel);
    for (BlockId header = 0; header < predecessors.size(); ++header) {
        std::vector<BlockId> latches = predecessors[header];
        std::erase_if(latches, [&](BlockId block) { return block < header; });
        if (latches.size() < 2)
            continue;
        const auto latch = static_cast<BlockId>(kernel.blocks.size());
        kernel.blocks.push_back(
            {{}, jumpTo(header, kernel.blocks[latches.back()].terminator.range)});
        for (const BlockId block : latches)
            renameTargets(kernel.blocks[block].terminator,
                          [&](BlockId target) { return target == header ? latch : target; });
    }
}

/// Sorts blocks by the headers of their loops, outermost first, and then by their own place.
void gatherLoops(Kernel& kernel) {
    const auto predecessors = predecessorsIn(kernel);
    std::vector<std::vector<BlockId>> keys(kernel.blocks.size());
    std::vector<BlockId> order;
    for (BlockId header = 0; header < kernel.blocks.size(); ++header) {
        std::vector<BlockId> body = predecessors[header];
        while (!body.empty()) {
            const BlockId block = body.back();
            body.pop_back();
            if (block <= header || (!keys[block].empty() && keys[block].back() == header))
                continue;
            keys[block].push_back(header);
            body.insert(body.end(), predecessors[block].begin(), predecessors[block].end());
        }
        keys[header].push_back(header);
        order.push_back(header);
    }
    std::ranges::sort(order, [&](BlockId a, BlockId b) { return keys[a] < keys[b]; });
    reorderBlocks(kernel, order);
}

} // namespace

std::vector<BlockId> successorsOf(const Block& block) {
    const Terminator& terminator = block.terminator;
    if (terminator.kind == Terminator::Kind::Branch)
        return {terminator.target, terminator.otherwise};
    if (terminator.kind == Terminator::Kind::Jump)
        return {terminator.target};
    return {};
}

std::vector<int> countReads(const Kernel& kernel) {
    std::vector<int> reads(kernel.registerCount);
    for (const Block& block : kernel.blocks)
        forEachOperand(block, [&](const Operand& operand) {
            if (operand.isRegister())
                ++reads[operand.bits];
        });
    return reads;
}

void arrangeBlocks(Kernel& kernel) {
    keepReachableBlocks(kernel);
    joinStraightRuns(kernel);
    splitAtBarriers(kernel);
    keepReachableBlocks(kernel);
    giveEachLoopOneLatch(kernel);
    keepReachableBlocks(kernel);
    gatherLoops(kernel);
}

Liveness::Liveness(const Kernel& kernel) : numbers_(kernel.registerCount, kTemporary) {
    const auto blockCount = static_cast<BlockId>(kernel.blocks.size());
    std::vector<std::vector<BlockId>> writers(kernel.registerCount);
    std::vector<std::vector<BlockId>> readers(kernel.registerCount);
    for (BlockId block = 0; block < blockCount; ++block) {
        const auto read = [&](const Operand& operand) {
            if (operand.isRegister() &&
                (writers[operand.bits].empty() || writers[operand.bits].back() != block))
                readers[operand.bits].push_back(block);
        };
        for (const Instruction& instruction : kernel.blocks[block].instructions) {
            std::ranges::for_each(instruction.operands, read);
            for (const Reg result : instruction.results)
                writers[result].push_back(block);
        }
        if (kernel.blocks[block].terminator.kind == Terminator::Kind::Branch)
            read(kernel.blocks[block].terminator.condition);
    }
    for (Reg reg = 0; reg < kernel.registerCount; ++reg)
        if (!readers[reg].empty())
            numbers_[reg] = carriedCount_++;
    words_ = carriedCount_ / 64 + 1;
    if (words_ * blockCount > kMaxLivenessWords)
        throw InputError("the kernel has too many branches and variables to analyse", {},
                         InputError::Kind::Limit);
    live_.resize(words_ * blockCount);

    const auto predecessors = predecessorsIn(kernel);
    for (Reg reg = 0; reg < kernel.registerCount; ++reg) {
        std::vector<BlockId>& pending = readers[reg];
        while (!pending.empty()) {
            const BlockId block = pending.back();
            pending.pop_back();
            if (isLive(block, numbers_[reg]))
                continue;
            live_[block * words_ + numbers_[reg] / 64] |= std::uint64_t{1} << numbers_[reg] % 64;
            for (const BlockId earlier : predecessors[block])
                if (!std::ranges::binary_search(writers[reg], earlier))
                    pending.push_back(earlier);
        }
    }
}

} // namespace warpscope::ir
