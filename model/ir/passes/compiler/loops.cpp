#include "model/ir/passes/compiler/loops.h"

#include <algorithm>

namespace warpscope::passes {
namespace {

std::optional<Loop> loopAt(const Flow& flow, std::size_t place) {
    const ir::BlockId header = flow.order()[place];
    const std::vector<ir::BlockId>& from = flow.predecessorsOf(header);
    if (from.size() != 2 || flow.dominates(header, from[0]) == flow.dominates(header, from[1]))
        return std::nullopt;
    const bool latchFirst = flow.dominates(header, from[0]);
    Loop loop{from[latchFirst ? 1 : 0], header, from[latchFirst ? 0 : 1]};
    loop.members = {header};
    for (std::vector<ir::BlockId> pending{loop.latch}; !pending.empty();) {
        const ir::BlockId block = pending.back();
        pending.pop_back();
        const std::vector<ir::BlockId>& earlier = flow.predecessorsOf(block);
        if (loop.members.insert(block).second)
            pending.insert(pending.end(), earlier.begin(), earlier.end());
    }
    for (; loop.blocks.size() < loop.members.size(); ++place) {
        const ir::BlockId block = flow.order()[place];
        if (!loop.contains(block))
            continue;
        loop.blocks.push_back(block);
        loop.innermost = loop.innermost && (block == header || !flow.startsLoop(block));
        if (std::ranges::any_of(successorsOf(flow.code.blocks[block].terminator),
                                [&](ir::BlockId next) { return !loop.contains(next); }))
            loop.exiting.push_back(block);
    }
    return loop;
}

} // namespace

std::vector<Loop> loopsOf(const Flow& flow) {
    std::vector<Loop> loops;
    for (std::size_t place = flow.order().size(); place-- > 0;) {
        if (std::optional<Loop> loop = loopAt(flow, place))
            loops.push_back(std::move(*loop));
    }
    return loops;
}

void redirect(ir::Terminator& terminator, ir::BlockId from, ir::BlockId to) {
    for (ir::BlockId* target : {&terminator.target, &terminator.otherwise})
        *target = *target == from ? to : *target;
}

ir::BlockId addBlockBefore(Code& code, ir::BlockId target) {
    code.blocks.push_back({{}, {.kind = ir::Terminator::Kind::Jump, .target = target}});
    return static_cast<ir::BlockId>(code.blocks.size() - 1);
}

} // namespace warpscope::passes
