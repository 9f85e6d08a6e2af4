#include "model/simulation/sampling/sampler.h"

#include "model/base/rounding.h"
#include "model/base/wording.h"
#include "model/simulation/sampling/block_sample.h"
#include "model/simulation/sampling/coarse_estimate.h"
#include "model/simulation/sampling/stretches.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace warpscope {
namespace {

/// More stretches are run, while they are affordable, until the error is this small.
constexpr double kWantedError = 0.07;
constexpr double kNearlyTrustedError = 2 * kTrustedError;
constexpr double kLeastStretchError = 0.01;
constexpr double kL2DoubtOfTrustedEstimate = 0.05;
constexpr double kErrorOfOneStretch = 0.5;
constexpr double kErrorOfAGuess = 1;
/// A sample of so few blocks would be most of them.
constexpr std::uint64_t kFewestBlocksToSample = 16;
/// Of the exact part's steps, for the first survey, the sample of blocks, and the lone SMs.
constexpr double kSideShare = 0.3;
/// Beyond this, counters would overflow.
constexpr double kMostSteps = 1e17;
/// Of the budget, for each of many launches. A shorter exact part would support no estimate.
constexpr double kLeastShare = 0.15;

class Sampler {
public:
    Sampler(RunningLaunch& launch, const SamplingBudget& budget)
        : launch_(launch), budget_(budget), atStart_(launch.pipeline.caches()),
          survey_(launch.context, launch.machine, launch.control),
          coarse_(launch, survey_, atStart_) {}

    std::optional<LaunchEstimate> run() {
        if (!runExactlyTo(budget_.exactSteps))
            return std::nullopt;
        std::optional<LaunchEstimate> estimate = forecast() ? estimateLaunch() : std::nullopt;
        if (estimate)
            estimate->estimate.reconcile();
        else
            while (!over_)
                over_ = !launch_.runRound(0);
        return estimate;
    }

private:
    /// Returns false if the launch is over.
    bool runExactlyTo(double steps) {
        const double halfway = (launch_.steps() + steps) / 2;
        Tallies earlier = launch_.pipeline.tallies();
        double stepsEarlier = launch_.steps();
        while (!over_ && launch_.steps() < steps) {
            if (stepsEarlier < halfway && launch_.steps() >= halfway) {
                earlier = launch_.pipeline.tallies();
                stepsEarlier = launch_.steps();
            }
            ++rounds_;
            over_ = !launch_.runRound(kProgressOfExactPart *
                                      std::min(1.0, launch_.steps() / budget_.exactSteps));
        }
        lately_ = plusScaled(launch_.pipeline.tallies(), earlier, -1);
        stepsLately_ = launch_.steps() - stepsEarlier;
        return !over_;
    }

    /// Finds the launch's work. Returns false if it should simply run on.
    bool forecast() {
        survey_.extendTo(kSideShare * budget_.exactSteps);
        if (!survey_.complete() && launch_.blocks() >= kFewestBlocksToSample) {
            sample_.emplace(launch_).extendTo(kSideShare * budget_.exactSteps);
            work_ = sample_->work();
            if (work_.steps > budget_.worthFinishing)
                surveyFurther();
        }
        if (survey_.complete())
            work_ = survey_.work();
        if (work_.steps > kMostSteps)
            throw InputError(
                fmt::format("this launch is past the limit of {} steps; try a smaller grid",
                            formatCount(countNear(kMostSteps))),
                launch_.context.launch.range, InputError::Kind::Limit);
        return work_.steps > (survey_.complete() ? budget_.worthFinishing : budget_.longestRun);
    }

    void surveyFurther() {
        const double sideSteps = kSideShare * budget_.exactSteps;
        if (survey_.expectedSteps() > survey_.spent() + 2 * sideSteps &&
            survey_.foldGrid(sideSteps))
            survey_.extendTo(survey_.spent() + sideSteps);
        if (survey_.expectedSteps() < allowance() / 2)
            survey_.extendTo(allowance());
    }

    /// An estimate is worth while only if it is much quicker than the launch.
    double allowance() const { return std::min(work_.steps / 2, budget_.estimateSteps); }

    Estimate demand() {
        if (!survey_.complete())
            return sample_.value().estimate(launch_.pipeline.tallies());
        Tallies whole;
        for (const Demand& each : survey_.demands())
            whole.push_back({each});
        return {launch_.report, launch_.pipeline.tallies(), std::move(whole)};
    }

    static bool isTrusted(const std::optional<Estimate>& estimate) {
        return estimate && estimate->worstTrafficError() <= kTrustedError;
    }

    std::optional<LaunchEstimate> estimateLaunch() {
        if (!survey_.complete())
            sample_.value().extendTo(allowance() / 4);
        // Stretches are the run itself, so they come first where they are cheap.
        const bool stretchesFirst = planStretches().leastSteps() <= budget_.worthFinishing;
        std::optional<Estimate> stretched = stretchesFirst ? byStretches() : std::nullopt;
        std::optional<Estimate> coarse;
        if (!isTrusted(stretched) && survey_.complete() && !over_)
            coarse =
                coarse_.estimate(demand(), lately_, kSideShare * budget_.exactSteps, allowance());
        if (!stretchesFirst && !isTrusted(coarse))
            stretched = byStretches();

        const bool takesCoarse =
            coarse && (!stretched || coarse->worstTrafficError() < stretched->worstTrafficError());
        std::optional<Estimate> best = takesCoarse ? std::move(coarse) : std::move(stretched);
        const bool nearlyTrusted =
            survey_.complete() && best && best->worstTrafficError() <= kNearlyTrustedError;
        const bool mayFinish =
            over_ || work_.steps <= (nearlyTrusted ? budget_.patience : budget_.longestRun);
        const bool trusted = survey_.complete() && isTrusted(best);
        if (mayFinish && !trusted)
            return std::nullopt;
        if (!best)
            return roughly();

        bool leftL2 = true;
        if (!launch_.isLast && takesCoarse)
            leftL2 = coarse_.leaveL2(allowance());
        else if (!launch_.isLast)
            stretches_.value().leaveL2();
        if (mayFinish && !leftL2)
            return std::nullopt;
        return LaunchEstimate{std::move(*best), work_, survey_.complete(), trusted,
                              leftL2 ? kL2DoubtOfTrustedEstimate : 1};
    }

    /// Of the block in which the average step is taken, so that a few long blocks count.
    double typicalBlockSteps() const {
        if (!survey_.complete())
            return work_.steps / static_cast<double>(launch_.blocks());
        double steps = 0;
        for (const BlockBox& box : survey_.boxes())
            steps += box.steps * box.steps * static_cast<double>(box.sides.count()) / work_.steps;
        return steps;
    }

    Stretches::Plan planStretches() const {
        const auto blocks = static_cast<double>(launch_.blocks());
        const double done = launch_.steps() / work_.steps;
        const auto blockAtShare = [this, blocks, done](double ofRest) {
            const double share = done + (1 - done) * ofRest;
            return survey_.complete() ? survey_.blockAtShare(share)
                                      : countNear(share * (blocks - 1));
        };
        const double blockSteps = work_.steps / blocks;
        return {launch_.l2Sectors() * stepsLately_ /
                    std::max(sectorsBroughtIn(sumOf(lately_).traffic), 1.0),
                std::max(typicalBlockSteps() * static_cast<double>(launch_.wave()),
                         launch_.steps() / rounds_),
                blockSteps, blockAtShare};
    }

    /// Until L2 is full nothing is written back, so the known part must reach that far.
    bool fillL2(const Stretches::Plan& plan) {
        const auto filled = [&] {
            return sectorsBroughtIn(sumOf(launch_.pipeline.tallies()).traffic) >=
                   kFillsToWarmL2 * launch_.l2Sectors();
        };
        for (int part = 0; part < 4 && !filled(); ++part)
            runExactlyTo(launch_.steps() + plan.warmingSteps() / 2);
        return filled() && !over_;
    }

    std::optional<Estimate> byStretches() {
        if (planStretches().leastSteps() > allowance() || !fillL2(planStretches()))
            return std::nullopt;
        Stretches& stretches = stretches_.emplace(launch_, planStretches());
        std::optional<Estimate> estimate;
        do {
            if (!stretches.runMore())
                return std::nullopt;
            estimate = demand();
            estimate->requestsRun += stretches.requestsRun();
            estimate->follow(stretches.measured(), Traffic::kFields);
            estimate->doubtShare(Traffic::kFields, kLeastStretchError);
            // The launch may end with more or fewer dirty lines in L2 than it has now.
            estimate->doubtL2(kL2DoubtOfTrustedEstimate * launch_.l2Sectors());
        } while (estimate->worstTrafficError() > kWantedError &&
                 2 * stretches.spent() <= allowance());
        return estimate;
    }

    /// The last resort: the rest fares as the exact part did lately, or else as lone blocks do.
    std::optional<LaunchEstimate> roughly() {
        if (!runExactlyTo(std::max(launch_.steps(), allowance() / 2) + 1))
            return std::nullopt;
        if (!sample_ && 4 * typicalBlockSteps() <= allowance())
            sample_.emplace(launch_).extendTo(kSideShare * budget_.exactSteps);
        Tallies pattern = sample_ ? sample_->tallies() : Tallies();
        pattern.resize(launch_.report.sites.size());
        bool sawEverySite = true;
        for (std::size_t site = 0; site < pattern.size(); ++site) {
            if (site < lately_.size() && lately_[site].demand.requests > 0)
                pattern[site] = lately_[site];
            else
                sawEverySite = false;
        }
        Estimate estimate = demand();
        estimate.tallies = estimate.following(pattern, Traffic::kFields);
        keepWithinReason(estimate.tallies);
        estimate.doubtShare(kSmTraffic, sawEverySite ? kErrorOfOneStretch : kErrorOfAGuess);
        estimate.doubtShare(kL2Traffic, kErrorOfAGuess);
        return LaunchEstimate{std::move(estimate), work_, survey_.complete(), false, 1};
    }

    /// If the arrays fit in L2, none is read twice. If not, what is written is written back.
    void keepWithinReason(Tallies& tallies) const {
        double arraySectors = 0;
        for (std::size_t array = 0; array < launch_.context.windows.size(); ++array)
            if (launch_.context.windows[array].space == Space::Global)
                arraySectors += static_cast<double>(
                    dividedUp(launch_.context.reachedBytes(array), kSectorBytes));
        const Traffic total = sumOf(tallies).traffic;
        const bool fits = arraySectors <= launch_.l2Sectors();
        const double readShare = std::min(
            1.0, arraySectors / std::max<double>(static_cast<double>(total.dramReadSectors), 1));
        const double evicted = 1 - launch_.l2Sectors() / std::max(sectorsBroughtIn(total), 1.0);
        for (auto& [demand, traffic] : tallies) {
            const auto scaled = [](std::uint64_t count, double share) {
                return countNear(static_cast<double>(count) * share);
            };
            if (fits && survey_.complete()) {
                traffic.dramReadSectors = scaled(traffic.dramReadSectors, readShare);
                traffic.l2ReadHitSectors =
                    traffic.l2ReadSectors -
                    scaled(traffic.l2ReadSectors - traffic.l2ReadHitSectors, readShare);
            } else if (launch_.l2Sectors() > 0) {
                traffic.dramWriteSectors =
                    std::max(traffic.dramWriteSectors,
                             scaled(traffic.l2WriteSectors - traffic.l2WriteHitSectors, evicted));
            }
        }
    }

    RunningLaunch& launch_;
    const SamplingBudget& budget_;
    Hierarchy atStart_;
    LaunchSurvey survey_;
    CoarseEstimator coarse_;
    std::optional<BlockSample> sample_;
    std::optional<Stretches> stretches_;
    BlockWork work_;
    bool over_ = false;
    double rounds_ = 0;
    Tallies lately_; ///< Of the later half of the last exact run.
    double stepsLately_ = 0;
};

} // namespace

// Searches and sweeps ask for little effort because they need many answers soon, so their patience
// falls faster than their samples shrink.
SamplingBudget::SamplingBudget(double effort, double share)
    : exactSteps(150e6 * effort * std::max(share, kLeastShare)), worthFinishing(3 * exactSteps),
      estimateSteps(6e9 * effort * std::sqrt(std::min(effort, 1.0))),
      patience(std::max(worthFinishing, 24e9 * std::min(effort * effort, 1.0))),
      longestRun(effort < 1 ? patience : 10 * patience) {}

std::optional<LaunchEstimate> runOrSample(RunningLaunch& launch, const SamplingBudget& budget) {
    return Sampler(launch, budget).run();
}

} // namespace warpscope
