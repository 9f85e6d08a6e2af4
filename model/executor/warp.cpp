#include "model/executor/warp.h"

#include <algorithm>

namespace warpscope::ir {

void Warp::restart(LaneMask lanes) {
    std::fill_n(values_.begin(), code_.liveness.carriedCount(), WarpValue());
    active = lanes;
    polls = 0;
    requests = 0;
    blocksEntered = 0;
    lastRequestLanes = 0;
    if (code_.hasWaits) {
        clusterPhase = ~std::uint32_t{0};
        idleSince = 0;
    }
    if (!code_.keepsLaneValues)
        return;
    for (auto& array : localValues)
        std::ranges::fill(array, std::byte{0});
    for (auto& stack : stacks)
        stack.clear();
}

WARPSCOPE_VECTOR_CLONES const Lanes& Warp::lanesOf(Slot slot, Lanes& room) const {
    const WarpValue held = value(slot);
    if (held.pattern == nullptr)
        return *scattered_[slot];
    if (held.base == 0)
        return held.pattern->offsets;
    room = held.lanes();
    return room;
}

bool Warp::othersNeed(Slot slot) const {
    return static_cast<std::uint32_t>(slot) < code_.liveness.carriedCount() &&
           std::ranges::any_of(waiting, [&](const Group& group) {
               return code_.liveness.isLive(group.block, slot);
           });
}

LaneMask Warp::scatteredTruthOf(Slot slot) const {
    LaneMask truth = 0;
    for (int lane = 0; lane < kWarpLanes; ++lane)
        truth |= static_cast<LaneMask>((*scattered_[slot])[lane] & 1) << lane;
    return truth;
}

void Warp::assign(Slot slot, const Lanes& lanes, WarpArithmetic& arithmetic) {
    arithmetic.noteSlowOperations(1);
    if (waiting.empty() || !othersNeed(slot))
        return store(slot, lanes, arithmetic);
    Lanes merged = lanesOf(slot);
    forEachLane(active, [&](int lane) { merged[lane] = lanes[lane]; });
    store(slot, merged, arithmetic);
}

void Warp::store(Slot slot, const Lanes& lanes, WarpArithmetic& arithmetic) {
    values_[slot] = arithmetic.intern(step, lanes);
    if (values_[slot].pattern != nullptr)
        return;
    scattered_.resize(values_.size());
    if (!scattered_[slot])
        scattered_[slot] = std::make_unique<Lanes>();
    *scattered_[slot] = lanes;
}

void Warp::assignDiverged(Slot slot, WarpValue value, WarpArithmetic& arithmetic) {
    if (othersNeed(slot))
        assign(slot, value.lanes(), arithmetic);
    else
        values_[slot] = value;
}

void Warp::park(const Group& group) {
    const auto same = std::ranges::find_if(waiting, [&](const Group& each) {
        return each.block == group.block && each.state == group.state &&
               each.barrier == group.barrier && each.phase == group.phase;
    });
    if (same == waiting.end())
        waiting.push_back(group);
    else
        same->lanes |= group.lanes;
}

std::optional<BlockId> Warp::resumeWaitingGroup() {
    const auto isReady = [](const Group& group) { return group.state == Group::State::Ready; };
    if (waiting.size() == 1 && isReady(waiting.front())) { // As after most barriers.
        const Group only = waiting.front();
        waiting.clear();
        active = only.lanes;
        return only.block;
    }
    if (std::ranges::none_of(waiting, isReady))
        wakeSpinningGroups();
    std::optional<BlockId> first;
    for (const Group& group : waiting)
        if (isReady(group) && (!first || group.block < *first))
            first = group.block;
    std::erase_if(waiting, [&](const Group& group) {
        const bool joins = isReady(group) && group.block == first;
        active |= joins ? group.lanes : 0;
        return joins;
    });
    return first;
}

bool Warp::isAtBarrier() const {
    return active == 0 && !waiting.empty() && std::ranges::all_of(waiting, [](const Group& group) {
               return group.state == Group::State::AtBarrier;
           });
}

void Warp::wakeSpinningGroups() {
    for (Group& group : waiting)
        if (group.state == Group::State::Spinning)
            group.state = Group::State::Ready;
}

} // namespace warpscope::ir
