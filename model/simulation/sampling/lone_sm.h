#pragma once

#include "model/simulation/sampling/estimate.h"
#include "model/simulation/sampling/running_launch.h"
#include "model/simulation/survey/block_surveyor.h"

namespace warpscope {

/// Runs chosen blocks on one SM, apart from the launch. Its L1 fares as in the launch, and its L2
/// does not.
class LoneSm {
public:
    struct Start {
        std::uint64_t block = 0;
        std::uint64_t delay = 0; ///< Events for which each of its warps stays idle.
    };

    struct Result {
        Tallies tallies;
        BlockWork work; ///< Its steps include the caches'.
        bool cutShort = false;
    };

    explicit LoneSm(RunningLaunch& launch) : launch_(launch), pipeline_(launch.machine, 1) {}

    /// Runs the blocks in order, as many at once as the SM holds, from an empty L1. It measures
    /// from the start of the block after the first `warming`, to the start of the block `measured`
    /// later. Without such a block, it measures to the end. It stops early once the steps are
    /// spent.
    Result run(std::span<const Start> blocks, std::size_t warming, std::size_t measured,
               double mostSteps);

private:
    RunningLaunch& launch_;
    Pipeline pipeline_;
};

} // namespace warpscope
