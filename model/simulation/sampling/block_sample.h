#pragma once

// Blocks from all over the grid, each run alone to its end. They forecast a launch that cannot be
// surveyed, but say nothing of a rare block that is unlike them.

#include "model/simulation/sampling/lone_sm.h"

namespace warpscope {

class BlockSample {
public:
    explicit BlockSample(RunningLaunch& launch) : launch_(launch), sm_(launch) {}

    /// Runs more blocks until it has spent this many steps in all.
    void extendTo(double steps);

    /// Of the whole launch.
    BlockWork work() const;
    /// With the launch's demand and its errors.
    Estimate estimate(Tallies known) const;
    const Tallies& tallies() const { return sum_; }

private:
    RunningLaunch& launch_;
    LoneSm sm_;
    std::uint64_t picks_ = 0;
    std::uint64_t place_ = 0;
    BlockWork work_;
    Tallies sum_;
    std::vector<Tallies> groups_; ///< The picks, dealt at random. Their spread gives the error.
    std::vector<std::uint64_t> groupPicks_;
};

} // namespace warpscope
