#pragma once

// Stretches of consecutive blocks from all over the grid, run on the whole GPU. Each first runs
// until it has filled L2 afresh. From then on the caches hold just what they would in the exact
// run, dirty lines included, and its traffic is measured.

#include "model/simulation/sampling/estimate.h"
#include "model/simulation/sampling/running_launch.h"

namespace warpscope {

class Stretches {
public:
    struct Plan {
        double fillSteps = 0; ///< That are expected to fill L2.
        double waveSteps = 0; ///< Of the blocks that run at once, or of a round if that is more.
        double blockSteps = 0;
        /// The block at which this share of the work that is left is done.
        std::function<std::uint64_t(double)> blockAtShare;

        double warmingSteps() const;
        double measuredSteps() const;
        /// Of the fewest stretches that give an error.
        double leastSteps() const;
    };

    Stretches(RunningLaunch& launch, Plan plan);

    /// Runs as many stretches again, or the first few. False if one has not filled L2 in time.
    bool runMore();
    double spent() const { return spent_; }
    const std::vector<Tallies>& measured() const { return measured_; }
    double requestsRun() { return requestsOf(pipeline_.tallies()); }
    /// Runs the end of the grid, and gives the launch the caches that this leaves.
    void leaveL2();

private:
    void runRound();
    bool warmUp();

    RunningLaunch& launch_;
    Plan plan_;
    Pipeline pipeline_;
    Scheduler scheduler_;
    std::uint64_t next_ = 0;
    std::uint64_t started_ = 0;
    bool wraps_ = true; ///< Round to the first block, after the last.
    bool over_ = false;
    double spent_ = 0;
    std::vector<Tallies> measured_;
};

/// L2 counts as filled once this much of its size has come in, since its sets fill unevenly.
inline constexpr double kFillsToWarmL2 = 1.3;

} // namespace warpscope
