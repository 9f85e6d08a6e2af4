#pragma once

#include "model/simulation/clock/clock.h"
#include "model/simulation/clock/sm_memory.h"
#include "model/simulation/clock/timed_warp.h"
#include "model/simulation/clock/warp_scheduler.h"

namespace warpscope {

/// One SM under the clock.
class TimedSm {
public:
    /// What all SMs share.
    struct Surroundings {
        const ClockPlan& plan;
        OffChip offChip;
        std::vector<Arrival> arrivals;
        Clocked result;
        bool ranOffTape = false; ///< A warp has come to where its trail was cut.
    };

    TimedSm(Surroundings& all, int number, int warpsPerBlock);

    void startBlock(int seat, const Tape::Block& block, Cycle now);
    /// kNever if no warp can go.
    Cycle nextIssue() const { return next_->nextAt; }
    struct FreeSeat {
        int seat = 0;
        Cycle at = 0;
    };
    /// Returns the seat of a block that this has ended.
    std::optional<FreeSeat> issue();
    /// Lets every waiting warp go on. Returns whether there was one.
    bool openBarriers(Cycle now);
    /// Adds its sums to the result, as they stand at this time.
    void finish(Cycle now);

private:
    /// One phase of a barrier.
    struct Meeting {
        int missing = 0;
        Awaited opens;
        std::uint64_t waitingWarps = 0;
    };

    struct Resident {
        const Tape::Block* block = nullptr;
        int liveWarps = 0;
        Cycle startedAt = 0;
        Cycle endsAt = 0;
        std::unordered_map<std::uint64_t, Meeting> meetings;
    };

    struct PipeTimes {
        Cycle interval = 0;
        Cycle latency = 0;
    };

    WarpScheduler& schedulerOf(int slot) { return schedulers_[slot % schedulers_.size()]; }
    int seatOf(int slot) const { return slot / static_cast<int>(schedulers_.size()); }
    void offer(int slot);
    void chooseScheduler();
    Clocked::StallCycles& stallsOf(const ir::TimedOp& op);
    /// Returns the cycles for which the queue to L1 was full. Its requests say what they count as.
    Cycle account(int slot, const WarpScheduler& scheduler, Cycle now);
    void drawWait(int slot, int line, Cycle from, const Awaited& awaited);
    Awaited compute(TimedWarp& warp, WarpScheduler& scheduler, Cycle now);
    /// What an instruction's requests did in the queue to L1.
    struct Queued {
        Cycle readAt = 0;
        Stall throttle = Stall::MioThrottle;
        bool hasRequest = false;
    };
    /// These two return false if the warp must wait for others.
    bool takeEvents(int slot, Cycle now, Awaited& result, Queued& queued);
    bool passMerged(int slot, Cycle now);
    bool isFree(const ir::TimedOp& op) const {
        return op.kind == ir::TimedOp::Kind::Merged && mergesAccesses_;
    }
    Awaited request(int slot, const TimedWarp::Event& event, Cycle now, Queued& queued);
    void arrive(int slot, std::uint64_t key, const Awaited& when);
    void open(Meeting& meeting);
    /// Returns false if the warp must wait for others.
    bool await(int slot, std::uint64_t key);
    std::optional<FreeSeat> retire(int slot, Cycle end);

    Surroundings& all_;
    const Gpu& gpu_;
    int number_;
    int warpsPerBlock_;
    bool mergesAccesses_;
    LaunchTimeline::Sm* drawn_;
    std::array<PipeTimes, ir::kPipeCount> pipes_;
    SmMemory memory_;
    std::vector<WarpScheduler> schedulers_;
    WarpScheduler* next_;
    std::vector<Resident> residents_;
    std::vector<TimedWarp> warps_; ///< By slot.
    std::uint32_t births_ = 0;
    /// Positive while requests with bank conflicts take most of L1's passes, and so fill its queue.
    Cycle conflictsLately_ = 0;
    Cycle barrierFreeAt_ = 0;
    Cycle firstStart_ = kNever;
    Cycle lastEnd_ = 0;
};

} // namespace warpscope
