#pragma once

// The traffic of a surveyed launch whose blocks are long, or fill L2 slowly.
//
// L1 comes from a few SMs that are run alone. L2 is followed through the whole launch by a coarse
// run, but only in a sample of its sets: sets do not affect each other, so each shows all reuse,
// however distant, and every dirty line. The errors add up the spread between SMs and between sets,
// what changes if blocks keep less even a pace, and how far both miss the part that ran exactly.
// While they are too wide, more SMs are run and more sets are followed.

#include "model/simulation/sampling/coarse_run.h"
#include "model/simulation/sampling/estimate.h"

namespace warpscope {

class CoarseEstimator {
public:
    /// `atStart` are the caches as the launch found them.
    CoarseEstimator(RunningLaunch& launch, LaunchSurvey& survey, const Hierarchy& atStart)
        : launch_(launch), survey_(survey), atStart_(atStart) {}

    /// Fills in the traffic. It spends about `smSteps` on SMs, and gives up past `mostSteps`.
    /// `lately` is the later half of the known part.
    std::optional<Estimate> estimate(Estimate demand, const Tallies& lately, double smSteps,
                                     double mostSteps);
    /// After an estimate, gives the launch the L2 that its end leaves. False if that is too much.
    bool leaveL2(double mostSteps);

private:
    /// What the sampled sets saw, scaled up to all of L2.
    struct SetTraffic {
        Tallies early;              ///< While the known part ran.
        std::vector<Tallies> later; ///< By group of sets.
    };

    enum class Evenness {
        InStep, ///< All blocks take the same time, so they start and end in waves.
        Edges,  ///< Their warps do, but some blocks have fewer.
        Ragged,
    };

    double tickEventsFor(const BlockLines& lines, double setShare) const;
    /// Nothing if listing them, or a coarse run of them, takes more steps than these.
    std::optional<BlockLines> listSampledLines(double mostSteps);
    SetTraffic runCoarsely(const BlockLines& lines, const PaceJitter& jitter);
    /// Whether SMs take whole turns in which their warps go round, as a coarse run supposes.
    bool keepsTimetable(const Tallies& known) const;
    Evenness evennessOf(const Tallies& known) const;
    std::uint64_t mergedEventsFor(const Tallies& known) const;
    void estimateSms(Estimate& estimate, const Tallies& lately, double steps, double mostSteps);
    Tallies withL2(const Estimate& estimate, const Tallies& later) const;
    void estimateL2(Estimate& estimate, const SetTraffic& traffic) const;
    void doubtPace(Estimate& estimate, const BlockLines& lines);
    /// `ofSms` is the estimate as it was before L2's part.
    void enlargeSampleOfSets(Estimate& estimate, const Estimate& ofSms, double mostSteps);

    RunningLaunch& launch_;
    LaunchSurvey& survey_;
    const Hierarchy& atStart_;
    std::vector<std::uint32_t> boxOfBlock_;
    std::uint32_t setStride_ = 1;
    std::uint64_t mergedEvents_ = 0;
    double knownShare_ = 0; ///< Of the launch's requests.

    std::vector<std::vector<BlockStart>> blocksBySm_;
    std::uint64_t firstBlockLeftInL2_ = 0;
};

} // namespace warpscope
