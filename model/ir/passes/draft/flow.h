#pragma once

#include "model/ir/passes/draft/code.h"

namespace warpscope::passes {

std::vector<ir::BlockId> successorsOf(const ir::Terminator& terminator);

/// The shape of a kernel's code, which must not change while this is in use.
class Flow {
public:
    Flow(const Code& code, const Control& control);

    /// The reachable blocks. Only a loop's edge runs backward in this order.
    const std::vector<ir::BlockId>& order() const { return ordered; }
    const std::vector<ir::BlockId>& predecessorsOf(ir::BlockId block) const {
        return predecessors[block];
    }
    bool startsLoop(ir::BlockId block) const;
    /// Whether every path to the second block leads through the first.
    bool dominates(ir::BlockId first, ir::BlockId second) const;
    /// Whether the register is written in one place, on every path to every read of it.
    bool isStable(ir::Reg reg) const { return stable[reg]; }

    template <typename Visit>
    void forEachStep(Visit visit) const {
        for (const ir::BlockId block : ordered) {
            for (const Step& step : code.blocks[block].steps)
                visit(step);
        }
    }

    /// Visits the steps until `update` reports no more change.
    template <typename Update>
    void settle(Update update) const {
        for (bool changed = true; changed;) {
            countPass();
            changed = false;
            forEachStep([&](const Step& step) { changed = update(step) || changed; });
        }
    }

    const Code& code;

private:
    void findOrder();
    void findDominators();
    void findStableRegisters();
    void countPass() const;
    void countWork(std::size_t amount) const;

    const Control& control;
    std::vector<ir::BlockId> ordered;
    std::vector<std::uint32_t> places;
    std::vector<std::vector<ir::BlockId>> predecessors;
    /// Each block's span in a walk of the dominator tree.
    std::vector<std::uint32_t> treeStart;
    std::vector<std::uint32_t> treeSize;
    std::vector<bool> stable;
    std::size_t stepCount = 0;
    mutable std::size_t work = 0;
};

} // namespace warpscope::passes
