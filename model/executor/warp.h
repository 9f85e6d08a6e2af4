#pragma once

#include "model/executor/launch_context.h"
#include "model/executor/trail.h"

namespace warpscope::ir {

/// One warp's registers, and where each of its lanes has got to.
///
/// Lanes that diverge wait in groups, each at the start of a block. The group that is furthest
/// behind runs, and takes in the others as it reaches them.
class alignas(kHostLineBytes) Warp {
public:
    struct Group {
        enum class State : std::uint8_t {
            Ready,
            Spinning,  ///< It let the others go first, since it may be waiting for one of them.
            AtBarrier, ///< At __syncthreads.
            Gathering, ///< At a named barrier, where its warp has yet to be counted.
            Blocked,   ///< At any other barrier, until that leaves the phase.
        };

        BlockId block = 0;
        LaneMask lanes = 0;
        State state = State::Ready;
        std::uint32_t barrierStep = 0;
        std::uint32_t barrier = 0; ///< A named barrier's number, or an mbarrier's address.
        std::uint32_t phase = 0;
    };

    Warp(const Code& code, int number)
        : number(number), code_(code), constants_(code.constants.data()), values_(code.slotCount) {}

    /// For a new warp, or one that has finished: no lane is active or waits.
    void restart(LaneMask lanes);

    const WarpValue& value(Slot slot) const {
        return *(slot >= 0 ? values_.data() + slot : constants_ + ~slot);
    }
    Lanes lanesOf(Slot slot) const {
        return value(slot).pattern != nullptr ? value(slot).lanes() : *scattered_[slot];
    }
    /// The same without a copy, where it can. `room` holds the lanes if nothing else does.
    const Lanes& lanesOf(Slot slot, Lanes& room) const;
    /// The lanes where a Bool holds, active or not.
    LaneMask truthOf(Slot slot) const {
        const WarpValue& truth = value(slot);
        return truth.pattern != nullptr
                   ? truth.pattern->oddLanes ^ (0 - static_cast<LaneMask>(truth.base & 1))
                   : scatteredTruthOf(slot);
    }

    /// Sets a register in the active lanes. The others get the value too, which keeps its pattern
    /// whole, unless they will need their old one.
    void assign(Slot slot, WarpValue value, WarpArithmetic& arithmetic) {
        if (waiting.empty())
            values_[slot] = value;
        else
            assignDiverged(slot, value, arithmetic);
    }
    void assign(Slot slot, const Lanes& lanes, WarpArithmetic& arithmetic);
    void assignEveryLane(Slot slot, std::uint64_t bits) { values_[slot] = {bits}; }

    void noteRequest() {
        ++requests;
        lastRequestStep = step;
        lastRequestLanes = active;
    }

    void park(const Group& group);
    /// Activates the ready group that is furthest behind, and returns its block.
    std::optional<BlockId> resume() {
        active = 0;
        return waiting.empty() ? std::nullopt : resumeWaitingGroup();
    }
    void wakeSpinningGroups();
    bool isAtBarrier() const;

    /// Starts to bring the members that every kernel uses into the host's cache.
    void prefetchBusyPart() const {
        prefetch(number);
        prefetch(lastLoopStep);
    }

    // A GPU's warps do not fit in the host's cache, so those members fill just two of its lines.
    const int number; ///< In its block.
    std::uint32_t step = 0;
    LaneMask active = 0;
    std::uint32_t polls = 0; ///< Made while other lanes waited.
    std::vector<Group> waiting;
    Trail* trail = nullptr; ///< Only while the clock will want it.
    std::uint64_t requests = 0;
    std::uint64_t blocksEntered = 0;
    std::uint32_t lastLoopStep = 0; ///< The last backward branch that it took.
    std::uint32_t lastRequestStep = 0;
    LaneMask lastRequestLanes = 0;
    LaneMask servedLanes = 0; ///< Of an access whose lanes point into different spaces.

private:
    const Code& code_;
    const WarpValue* constants_;
    std::vector<WarpValue> values_;

public:
    /// The phase of the cluster's barrier in which it last arrived there, and with which lanes.
    std::uint32_t clusterPhase = 0;
    LaneMask clusterArrivals = 0;
    std::uint64_t idleSince = 0; ///< Cluster::changes when it last had to go on waiting.
    std::uint32_t timeouts = 0;  ///< Cluster::timeouts when it began to wait at an mbarrier.
    std::uint32_t looks = 0;     ///< At that mbarrier since.
    /// Per local array: 8 bytes of each lane in turn.
    std::vector<std::vector<std::byte>> localValues;
    std::vector<std::vector<std::uint64_t>> stacks; ///< Per lane, once one is used.

private:
    std::optional<BlockId> resumeWaitingGroup();
    bool othersNeed(Slot slot) const;
    void store(Slot slot, const Lanes& lanes, WarpArithmetic& arithmetic);
    void assignDiverged(Slot slot, WarpValue value, WarpArithmetic& arithmetic);
    LaneMask scatteredTruthOf(Slot slot) const;

    std::vector<std::unique_ptr<Lanes>> scattered_;
};

} // namespace warpscope::ir
