#pragma once

#include "model/simulation/sampling/estimate.h"
#include "model/simulation/sampling/running_launch.h"
#include "model/simulation/survey/block_surveyor.h"

namespace warpscope {

/// Runs chosen blocks on one SM, apart from the launch. Its L1 fares as in the launch, and its L2
/// does not.
class LoneSm {
public:
    struct Result {
        Tallies tallies;
        BlockWork work; ///< Its steps include the caches'.
        bool cutShort = false;
    };

    explicit LoneSm(RunningLaunch& launch) : launch_(launch), pipeline_(launch.machine, 1) {}

    /// Runs the blocks in order, as many at once as the SM holds, until they end or the steps are
    /// spent. L1 starts empty unless it is kept from the last run.
    Result run(std::span<const std::uint64_t> blocks, double mostSteps, bool keepsL1 = false);

private:
    RunningLaunch& launch_;
    Pipeline pipeline_;
};

} // namespace warpscope
