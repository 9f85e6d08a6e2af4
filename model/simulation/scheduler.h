#pragma once

// Order, not cycles. A launch runs in rounds: free slots take the next blocks, and then each SM has
// a turn in which its resident warps make requests under the machine's policy.

#include "model/gpu/occupancy.h"
#include "model/memory/warp_stream.h"

#include <functional>

namespace warpscope {

class Scheduler {
public:
    using SlotMaker = std::function<std::unique_ptr<BlockSlot>(int sm)>;

    static constexpr int kEventsPerTurn = 512;

    Scheduler(SchedulerPolicy policy, int smCount, int blocksPerSm, int warpsPerBlock,
              SlotMaker makeSlot);

    /// Fills free slots, a block to each SM in turn. Returns the SMs that have work, if any is
    /// left.
    const std::vector<int>& dealBlocks();

    /// Calls serve(request, issuer, barriersPassed) for each request. SMs may take their turns on
    /// different threads.
    template <typename Serve>
    void takeTurn(int smNumber, int worker, Serve&& serve) {
        Sm& sm = sms_[smNumber];
        WarpRequest request;
        for (int events = 0; events < kEventsPerTurn && sm.ready != 0; ++events) {
            const int warpSlot = pickWarp(sm);
            const Seat seat = seats_[warpSlot];
            Resident& resident = sm.residents[seat.resident];
            const WarpEvent event = resident.slot->advance(seat.warp, worker, request);
            sm.holdsOn = policy_ == SchedulerPolicy::Greedy && event == WarpEvent::Request;
            if (event == WarpEvent::Request)
                serve(request,
                      Issuer{resident.block, static_cast<std::uint16_t>(smNumber), seat.warp,
                             static_cast<std::uint8_t>(warpSlot)},
                      resident.barriersPassed);
            else if (event != WarpEvent::Yield)
                setAside(sm, warpSlot, event);
        }
    }

private:
    /// A bit per resident warp of an SM.
    using WarpSet = std::uint64_t;

    struct Seat {
        std::uint8_t resident = 0;
        std::uint8_t warp = 0;
    };

    struct Resident {
        std::unique_ptr<BlockSlot> slot;
        std::uint64_t block = 0;
        std::uint32_t barriersPassed = 0;
        WarpSet live = 0;
    };

    struct alignas(64) Sm {
        std::vector<Resident> residents;
        WarpSet ready = 0;
        int lastWarp = 63;
        bool holdsOn = false;
        std::uint64_t randomState = 0;
    };

    int pickWarp(Sm& sm) const {
        if (policy_ == SchedulerPolicy::Random)
            return pickAtRandom(sm);
        if (!sm.holdsOn)
            sm.lastWarp =
                (sm.lastWarp + 1 + std::countr_zero(std::rotr(sm.ready, sm.lastWarp + 1))) % 64;
        return sm.lastWarp;
    }

    static int pickAtRandom(Sm& sm);
    void setAside(Sm& sm, int warpSlot, WarpEvent event) const;
    bool startBlock(int smNumber);

    SchedulerPolicy policy_;
    int warpsPerBlock_;
    SlotMaker makeSlot_;
    std::vector<Seat> seats_;
    std::vector<Sm> sms_;
    std::vector<int> busySms_;
    bool blocksLeft_ = true;
};

} // namespace warpscope
