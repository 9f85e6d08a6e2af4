#pragma once

#include "model/base/thread_team.h"
#include "model/memory/hierarchy.h"
#include "model/simulation/scheduler.h"

namespace warpscope {

/// The fast way through the caches, with a tally per site.
///
/// SMs may take their turns in parallel. What each sends on to L2 is queued, and the queues are
/// served in the order of the SMs, so the counters do not depend on the number of threads.
class Pipeline {
public:
    using Observer =
        std::function<void(const Request&, const Issuer&, std::uint32_t barriersPassed)>;

    Pipeline(const Machine& machine, int workers);

    void beginLaunch(const Occupancy& occupancy);
    /// Serves one request at once.
    void serve(const Request& request, const Issuer& issuer);
    /// Gives each busy SM a turn, on this thread. The observer, if any, sees every request.
    void runRound(Scheduler& scheduler, const std::vector<int>& busySms, const Observer& observer);
    void runRoundInParallel(Scheduler& scheduler, const std::vector<int>& busySms);

    /// Of this launch so far, by site.
    std::vector<Tally> tallies();
    /// What this launch's requests cost to simulate, in the executor's steps.
    std::uint64_t steps() const;
    const Hierarchy& caches() const { return caches_; }

private:
    struct KnownFootprint {
        const LanePattern* pattern = nullptr;
        std::uint64_t phase = 0; ///< The part of the base address that changes the footprint.
        std::uint32_t site = 0;
        LaneMask mask = 0;
        std::uint64_t measuredAt = 0;
        Footprint footprint;
    };

    struct alignas(64) Worker {
        std::vector<KnownFootprint> known;
        Footprint scratch;
        std::vector<Tally> tallies;
        std::uint64_t steps = 0;
    };

    using Queues = std::vector<std::vector<L2Access>>;

    inline Scheduler::Served serveInSm(WarpRequest& request, const Issuer& issuer, Worker& worker,
                                       std::vector<L2Access>& queue);
    inline Scheduler::Served serveFootprint(const Footprint& footprint, std::uint64_t shiftBytes,
                                            std::uint32_t site, const Issuer& issuer,
                                            Worker& worker, std::vector<L2Access>& queue);
    void countSites();
    void drain(std::vector<L2Access>& queue);
    void drainLastRound();

    Machine machine_;
    Hierarchy caches_;
    std::vector<Worker> workers_;
    std::vector<Traffic> l2Traffic_;
    Queues thisRound_;
    Queues lastRound_; ///< L2 serves these while the SMs run the next round.
    bool lastRoundWaits_ = false;
    std::unique_ptr<ThreadTeam> team_;
};

} // namespace warpscope
