#include "model/simulation/sampling/block_sample.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace warpscope {
namespace {

constexpr std::uint64_t kFewestPicks = 2;
constexpr std::size_t kPickGroups = 32;
/// Emptying the caches costs this much, however short the block.
constexpr double kStepsToStartPick = 10'000;
/// A kind of block that n picks have missed may still be 3/n of the grid.
constexpr double kUnseenPicks = 3;

/// A stride near the golden section follows trends better than random picks do, and falls in step
/// with no period. It visits each block once, since it shares no factor with their number.
std::uint64_t goldenStrideFor(std::uint64_t blocks) {
    auto stride = static_cast<std::uint64_t>(static_cast<double>(blocks) * 0.6180339887498949) | 1;
    while (std::gcd(stride, blocks) != 1)
        stride += 2;
    return stride;
}

} // namespace

void BlockSample::extendTo(double steps) {
    const std::uint64_t blocks = launch_.blocks();
    const std::uint64_t stride = goldenStrideFor(blocks);
    const auto spent = [&] {
        return work_.steps + kStepsToStartPick * static_cast<double>(picks_);
    };
    for (; picks_ < blocks && (picks_ < kFewestPicks || spent() < steps); ++picks_) {
        place_ = (place_ + stride) % blocks;
        const LoneSm::Start start{place_};
        const LoneSm::Result block =
            sm_.run({&start, 1}, 0, 1, std::numeric_limits<double>::infinity());
        work_.add(block.work, 1);
        sum_ = plusScaled(std::move(sum_), block.tallies, 1);
        const std::size_t group = picks_ < kPickGroups ? picks_ : ir::mixBits(picks_) % kPickGroups;
        groups_.resize(std::max(groups_.size(), group + 1));
        groupPicks_.resize(groups_.size());
        groups_[group] = plusScaled(std::move(groups_[group]), block.tallies, 1);
        ++groupPicks_[group];
        launch_.showProgress(spent() / steps);
    }
}

BlockWork BlockSample::work() const {
    BlockWork whole;
    whole.add(work_, static_cast<double>(launch_.blocks()) / static_cast<double>(picks_));
    return whole;
}

Estimate BlockSample::estimate(Tallies known) const {
    const auto scaledUp = [&](const Tallies& sum, std::uint64_t picks) {
        return plusScaled({}, sum,
                          static_cast<double>(launch_.blocks()) / static_cast<double>(picks));
    };
    Estimate estimate(launch_.report, std::move(known), scaledUp(sum_, picks_));
    estimate.requestsRun += requestsOf(sum_);
    std::vector<Tallies> withoutEach;
    withoutEach.reserve(groups_.size());
    for (std::size_t group = 0; group < groups_.size(); ++group)
        withoutEach.push_back(
            scaledUp(plusScaled(sum_, groups_[group], -1), picks_ - groupPicks_[group]));
    // The traffic of lone blocks stands in for the launch's, whose error grows with the demand's.
    estimate.doubtSpread(withoutEach);
    estimate.doubt(plusScaled(estimate.tallies, scaledUp(sum_, picks_),
                              std::min(1.0, kUnseenPicks / static_cast<double>(picks_))));
    return estimate;
}

} // namespace warpscope
