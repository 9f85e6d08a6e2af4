#pragma once

// Order, not cycles. A launch runs in rounds: free slots take the next blocks, and then each SM has
// a turn in which its resident warps make requests under the machine's policy. A turn also ends
// once it has sent the GPU's `l2LinesPerTurn` to L2, or one SM would get so far ahead of the others
// that L2 saw reuse where the GPU has none. For the same reason an SM with fewer blocks than the
// others has a shorter turn.

#include "model/executor/block_executor.h"
#include "model/gpu/occupancy.h"
#include "model/memory/warp_stream.h"

#include <functional>

namespace warpscope {

class Scheduler {
public:
    using SlotMaker = std::function<std::unique_ptr<BlockSlot>(int sm)>;

    static constexpr int kEventsPerTurn = 512;

    /// What became of a request in its SM.
    struct Served {
        std::size_t globalLines = 0;
        std::size_t linesForL2 = 0; ///< So far in this turn. It may lag while far from the limit.
    };

    Scheduler(const Machine& machine, int smCount, int blocksPerSm, int warpsPerBlock,
              SlotMaker makeSlot);

    /// Fills free slots, a block to each SM in turn. Returns the SMs that have work, if any is
    /// left.
    const std::vector<int>& dealBlocks();

    /// Calls serve(request, issuer, barriersPassed) for each request, which returns Served. SMs may
    /// take their turns on different threads.
    template <typename Serve>
    void takeTurn(int smNumber, int worker, Serve&& serve) {
        Sm& sm = sms_[smNumber];
        for (const Resident& resident : sm.residents)
            if (resident.live != 0 && resident.executor != nullptr)
                resident.executor->prefetchWarps();
        WarpRequest request;
        int waits = 0;
        int lastWaitAt = -1;
        for (int events = 0; events < sm.eventsPerTurn && sm.ready != 0; ++events) {
            const int warpSlot = pickWarp(sm);
            const Seat seat = seats_[warpSlot];
            Resident& resident = sm.residents[seat.resident];
            const WarpEvent event = resident.executor != nullptr
                                        ? resident.executor->advance(seat.warp, worker, request)
                                        : resident.slot->advance(seat.warp, worker, request);
            if (event != WarpEvent::Request) {
                sm.burst = 0;
                // Waiting takes no time. If nothing else happens, the warps wait for other SMs.
                if (event == WarpEvent::Wait) {
                    waits = lastWaitAt == events ? waits + 1 : 0;
                    lastWaitAt = events--;
                    if (waits > kWaitsPerReadyWarp * std::popcount(sm.ready))
                        break;
                    continue;
                }
                if (event != WarpEvent::Yield)
                    setAside(sm, warpSlot, event);
                continue;
            }
            const Served served = serve(request,
                                        Issuer{resident.block, static_cast<std::uint16_t>(smNumber),
                                               seat.warp, static_cast<std::uint8_t>(warpSlot)},
                                        resident.barriersPassed);
            sm.burst = holdsOn(sm, served) ? sm.burst + 1 : 0;
            if (served.linesForL2 >= l2LinesPerTurn_)
                break;
        }
    }

private:
    static constexpr int kWaitsPerReadyWarp = 3;

    /// A bit per resident warp of an SM.
    using WarpSet = std::uint64_t;

    struct Seat {
        std::uint8_t resident = 0;
        std::uint8_t warp = 0;
    };

    struct Resident {
        std::unique_ptr<BlockSlot> slot;
        /// The slot, if it is one. A direct call is quicker where the host guards its predictor.
        ir::BlockExecutor* executor = nullptr;
        std::uint64_t block = 0;
        std::uint32_t barriersPassed = 0;
        WarpSet live = 0;
    };

    struct alignas(64) Sm {
        std::vector<Resident> residents;
        WarpSet ready = 0;
        int eventsPerTurn = kEventsPerTurn;
        int lastWarp = 63;
        std::uint64_t burst = 0; ///< Requests that the last warp has made without giving way.
        std::uint64_t randomState = 0;
    };

    /// Even under round-robin, a warp of a crowded SM makes a few scattered requests in a row. On
    /// the GPU they wait together for L1, so each thread can use up a sector before other warps
    /// evict it.
    bool holdsOn(const Sm& sm, const Served& served) const {
        return policy_ == SchedulerPolicy::Greedy ||
               (served.globalLines >= scatteredLines_ && sm.burst + 1 < longestBurst_ &&
                std::popcount(sm.ready) > crowdedWarps_);
    }

    int pickWarp(Sm& sm) const {
        if (policy_ == SchedulerPolicy::Random)
            return pickAtRandom(sm);
        if (sm.burst == 0)
            sm.lastWarp =
                (sm.lastWarp + 1 + std::countr_zero(std::rotr(sm.ready, sm.lastWarp + 1))) & 63;
        return sm.lastWarp;
    }

    static int pickAtRandom(Sm& sm);
    void setAside(Sm& sm, int warpSlot, WarpEvent event) const;
    bool startBlock(int smNumber);
    void shareOutTurns();

    SchedulerPolicy policy_;
    std::size_t l2LinesPerTurn_;
    std::size_t scatteredLines_;
    int crowdedWarps_;
    std::uint64_t longestBurst_;
    int warpsPerBlock_;
    SlotMaker makeSlot_;
    std::vector<Seat> seats_;
    std::vector<Sm> sms_;
    std::vector<int> busySms_;
    bool blocksLeft_ = true;
};

} // namespace warpscope
