#include "model/executor/cycle_finder.h"

#include <algorithm>

namespace warpscope::ir {

void CycleFinder::visit(const Code& code, const Warp& warp, std::uint32_t polls,
                        std::uint64_t barriersReleased) {
    if (found_)
        return;
    state_ = {warp.step, warp.active, polls};
    LaneMask alive = warp.active;
    for (const Warp::Group& group : warp.waiting) {
        state_.insert(state_.end(),
                      {group.block, group.lanes, static_cast<std::uint64_t>(group.state)});
        alive |= group.lanes;
    }
    Lanes room;
    for (Slot slot = 0; slot < static_cast<Slot>(code.liveness.carriedCount()); ++slot) {
        const Lanes& lanes = warp.lanesOf(slot, room);
        forEachLane(alive, [&](int lane) { state_.push_back(lanes[lane]); });
    }
    for (const std::vector<std::uint64_t>& stack : warp.stacks) {
        state_.push_back(stack.size());
        state_.insert(state_.end(), stack.begin(), stack.end());
    }
    if (code.readsClock)
        state_.push_back(warp.blocksEntered);

    outermostLoop_ = std::max(outermostLoop_, warp.step);
    found_ = state_ == marked_;
    passesBarriers_ = barriersReleased != barriersAtMark_;
    if (found_ || !std::has_single_bit(++visits_))
        return;
    std::swap(marked_, state_);
    barriersAtMark_ = barriersReleased;
    outermostLoop_ = 0;
}

} // namespace warpscope::ir
