#include "model/ir/passes/draft/flow.h"

#include "model/ir/control_flow.h"

#include <algorithm>

namespace warpscope::passes {
namespace {

/// Real code settles in a few passes. This bounds the time that contrived code can take.
constexpr std::size_t kMaxAnalysisWork = 100'000'000;
constexpr std::uint32_t kNowhere = ~std::uint32_t{0};

} // namespace

std::vector<ir::BlockId> successorsOf(const ir::Terminator& terminator) {
    return ir::successorsOf(ir::Block{{}, terminator});
}

Flow::Flow(const Code& code, const Control& control)
    : code(code), control(control), places(code.blocks.size(), kNowhere),
      predecessors(code.blocks.size()) {
    findOrder();
    findDominators();
    findStableRegisters();
}

void Flow::countWork(std::size_t amount) const {
    work += amount;
    if (work > kMaxAnalysisWork)
        throw InputError("the kernel's control flow is too tangled to analyse", {},
                         InputError::Kind::Limit);
}

void Flow::countPass() const {
    control.throwIfCancelled();
    countWork(stepCount);
}

void Flow::findOrder() {
    std::vector<bool> finished(code.blocks.size());
    for (std::vector<ir::BlockId> pending{0}; !pending.empty();) {
        const ir::BlockId block = pending.back();
        if (places[block] != kNowhere) {
            pending.pop_back();
            if (!finished[block])
                ordered.push_back(block);
            finished[block] = true;
            continue;
        }
        places[block] = 0;
        stepCount += code.blocks[block].steps.size() + 1;
        for (const ir::BlockId next : successorsOf(code.blocks[block].terminator)) {
            predecessors[next].push_back(block);
            if (places[next] == kNowhere)
                pending.push_back(next);
        }
    }
    std::ranges::reverse(ordered);
    for (std::uint32_t place = 0; place < ordered.size(); ++place)
        places[ordered[place]] = place;
}

bool Flow::startsLoop(ir::BlockId block) const {
    return std::ranges::any_of(predecessors[block],
                               [&](ir::BlockId from) { return places[from] >= places[block]; });
}

/// By Cooper, Harvey and Kennedy's "A Simple, Fast Dominance Algorithm", on places in the order.
void Flow::findDominators() {
    std::vector<std::uint32_t> parent(ordered.size(), kNowhere);
    parent[0] = 0;
    const auto common = [&](std::uint32_t a, std::uint32_t b) {
        for (; a != b; countWork(1))
            (a > b ? a : b) = parent[std::max(a, b)];
        return a;
    };
    for (bool changed = true; changed;) {
        countPass();
        changed = false;
        for (std::uint32_t place = 1; place < ordered.size(); ++place) {
            std::uint32_t found = kNowhere;
            for (const ir::BlockId from : predecessors[ordered[place]]) {
                if (parent[places[from]] != kNowhere)
                    found = found == kNowhere ? places[from] : common(found, places[from]);
            }
            changed = changed || parent[place] != found;
            parent[place] = found;
        }
    }
    treeSize.assign(ordered.size(), 1);
    treeStart.assign(ordered.size(), 0);
    for (std::size_t place = ordered.size() - 1; place > 0; --place)
        treeSize[parent[place]] += treeSize[place];
    std::vector<std::uint32_t> taken(ordered.size(), 1);
    for (std::size_t place = 1; place < ordered.size(); ++place) {
        treeStart[place] = treeStart[parent[place]] + taken[parent[place]];
        taken[parent[place]] += treeSize[place];
    }
}

bool Flow::dominates(ir::BlockId first, ir::BlockId second) const {
    return treeStart[places[second]] - treeStart[places[first]] < treeSize[places[first]];
}

void Flow::findStableRegisters() {
    stable.assign(code.registerCount, true);
    std::vector<ir::BlockId> writer(code.registerCount, kNowhere);
    for (const ir::Reg parameter : code.parameters)
        writer[parameter] = 0;
    for (const ir::BlockId block : ordered) {
        const auto read = [&](const ir::Operand& operand) {
            if (operand.isRegister() &&
                (writer[operand.bits] == kNowhere || !dominates(writer[operand.bits], block)))
                stable[operand.bits] = false;
        };
        for (const Step& step : code.blocks[block].steps) {
            std::ranges::for_each(step.operands, read);
            for (const ir::Reg result : step.results) {
                stable[result] = stable[result] && writer[result] == kNowhere;
                writer[result] = block;
            }
        }
        read(code.blocks[block].terminator.condition);
    }
}

} // namespace warpscope::passes
