#include "model/simulation/sampling/coarse_estimate.h"

#include "model/simulation/sampling/lone_sm.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace warpscope {
namespace {

constexpr std::uint64_t kMostCoarseBlocks = 1 << 23;
/// Primes, so that no power-of-two stride of addresses favours the sampled sets.
constexpr std::array<std::uint32_t, 8> kSetStrides{251, 127, 61, 31, 13, 7, 3, 1};
constexpr std::uint32_t kFewestSampledSets = 64;
constexpr std::uint32_t kSetGroups = 8;
constexpr std::uint32_t kMoreSets = 4;
constexpr double kHelpfulErrorRatio = 0.9;
constexpr double kJustTrustedError = 0.99 * kTrustedError;

/// The order within a tick must not matter, so a tick is a small part of a block and of L2.
constexpr double kTicksPerBlock = 32;
constexpr double kTicksToFillL2 = 16;
constexpr double kMergesToFillL2 = 4 * kTicksToFillL2;
constexpr double kFewestMergedEvents = 32;
constexpr double kMostMergedEvents = 2048;
constexpr double kStepsPerResidentTick = 3;
constexpr double kStepsPerCoarseLine = 10;

constexpr double kSlightlyUnevenPace = 0.03;
constexpr double kVeryUnevenPace = 0.1;
/// Local memory is left out, which will do while it takes so little of L2.
constexpr double kMostLocalShare = 0.05;
/// The two runs are not at quite the same place when they are compared.
constexpr double kToleratedMismatch = 0.05;
/// Then L2 loses lines between touches that the coarse run takes as one.
constexpr double kHopelessMismatch = 1;
constexpr double kLeastSmError = 0.015;
constexpr double kLeastCoarseError = 0.02;
constexpr double kErrorOfUnfinishedBlocks = 0.25;

constexpr double kFewestLoneSms = 4;
constexpr double kMostLoneSms = 32;
/// While the SMs differ too much, this many times the steps are spent on more of them.
constexpr double kMoreLoneSmSteps = 8;

double missesOf(const Traffic& traffic, std::uint64_t Traffic::*field) {
    return static_cast<double>(
        field == &Traffic::l2ReadHitSectors    ? traffic.l2ReadSectors - traffic.l2ReadHitSectors
        : field == &Traffic::l2WriteHitSectors ? traffic.l2WriteSectors - traffic.l2WriteHitSectors
                                               : traffic.*field);
}

/// How far the coarse run is from the exact one, over the part that both have run.
double mismatchOf(const Tallies& exact, const Tallies& coarse, std::uint64_t Traffic::*field,
                  double l2Sectors) {
    const double real = missesOf(sumOf(exact).traffic, field);
    const double modelled = missesOf(sumOf(coarse).traffic, field);
    // Small counts, such as the first write-backs, differ by chance.
    return std::abs(real - modelled) / (std::min(real, modelled) + l2Sectors / 10);
}

/// The timetable is right to a lap, except where it takes the mean of warps that differ.
PaceJitter jitterOf(double most, std::uint64_t seed, bool keepsTimetable) {
    return {[=](const BlockBox& box) {
                const WarpGroup& first = box.warpGroups.front();
                const bool averaged = first.warps != std::round(first.warps);
                return keepsTimetable && !averaged ? std::min(most, first.burst / box.duration)
                                                   : most;
            },
            seed};
}

Tallies totalOf(const std::vector<Tallies>& parts) {
    Tallies total;
    for (const Tallies& part : parts)
        total = plusScaled(std::move(total), part, 1);
    return total;
}

} // namespace

std::optional<Estimate> CoarseEstimator::estimate(Estimate estimate, const Tallies& lately,
                                                  double smSteps, double mostSteps) {
    const Occupancy& occupancy = launch_.report.occupancy;
    const double localSectors = static_cast<double>(occupancy.localBytes) * occupancy.warpsPerSm *
                                launch_.machine.gpu->smCount;
    const bool usesLocal = std::ranges::any_of(launch_.report.sites, [](const SiteReport& each) {
        return each.site.space == Space::Local;
    });
    if (launch_.blocks() > kMostCoarseBlocks || survey_.work().events == 0 ||
        static_cast<double>(launch_.blocks()) * kTicksPerBlock > mostSteps ||
        (usesLocal && localSectors > kMostLocalShare * launch_.l2Sectors()))
        return std::nullopt;
    boxOfBlock_ = survey_.boxesByBlock();
    const auto sets = static_cast<std::uint32_t>(atStart_.shapeOf(CacheLevel::L2).sets);
    setStride_ = *std::ranges::find_if(kSetStrides, [&](std::uint32_t stride) {
        return stride == 1 || sets / stride >= kFewestSampledSets;
    });
    mergedEvents_ = mergedEventsFor(estimate.known());
    const std::optional<BlockLines> lines = listSampledLines(mostSteps);
    if (!lines)
        return std::nullopt;

    knownShare_ = requestsOf(estimate.known()) / requestsOf(estimate.tallies);
    const SetTraffic traffic = runCoarsely(*lines, {});
    if (sets > 0 && mismatchOf(estimate.known(), traffic.early, &Traffic::dramReadSectors,
                               launch_.l2Sectors()) > kHopelessMismatch)
        return std::nullopt;
    const Estimate demand = estimate;
    estimateSms(estimate, lately, smSteps, mostSteps);
    const double stepsToEnlarge = std::min(survey_.work().steps / 8, mostSteps / 2);
    while (estimate.worstTrafficError() > kTrustedError && 2 * smSteps < stepsToEnlarge) {
        smSteps = std::min(kMoreLoneSmSteps * smSteps, stepsToEnlarge);
        estimate = demand;
        estimateSms(estimate, lately, smSteps, mostSteps);
    }
    if (sets == 0)
        return estimate;
    const Estimate ofSms = estimate;
    estimateL2(estimate, traffic);
    doubtPace(estimate, *lines);
    if (ofSms.worstTrafficError() <= kTrustedError)
        enlargeSampleOfSets(estimate, ofSms, stepsToEnlarge);
    return estimate;
}

std::optional<BlockLines> CoarseEstimator::listSampledLines(double mostSteps) {
    std::optional<BlockLines> lines =
        listBlockLines(launch_, survey_, boxOfBlock_, {0, setStride_, mergedEvents_}, mostSteps);
    if (!lines)
        return std::nullopt;
    const double residentTicks = survey_.work().events * launch_.report.occupancy.blocksPerSm /
                                 tickEventsFor(*lines, 1.0 / setStride_);
    if (kStepsPerResidentTick * residentTicks + kStepsPerCoarseLine * lines->lines > mostSteps)
        return std::nullopt;
    return lines;
}

/// Four times the sets halve what chance adds to the errors. The rest of them stays, so this stops
/// once it hardly helps.
void CoarseEstimator::enlargeSampleOfSets(Estimate& estimate, const Estimate& ofSms,
                                          double mostSteps) {
    const Estimate first = estimate;
    double errorBefore = std::numeric_limits<double>::max();
    while (setStride_ > 1 && estimate.worstTrafficError() > kTrustedError &&
           estimate.worstTrafficError() < kHelpfulErrorRatio * errorBefore) {
        errorBefore = estimate.worstTrafficError();
        setStride_ = *std::ranges::find_if(kSetStrides, [&](std::uint32_t stride) {
            return stride == 1 || kMoreSets * stride <= setStride_;
        });
        const std::optional<BlockLines> lines = listSampledLines(mostSteps);
        if (!lines)
            return;
        estimate = ofSms;
        estimateL2(estimate, runCoarsely(*lines, {}));
        doubtPace(estimate, *lines);
        // Sampling until the errors look small shows that they are within the aim, and no more.
        estimate.doubtAsMuchAs(first, kJustTrustedError);
    }
}

void CoarseEstimator::doubtPace(Estimate& estimate, const BlockLines& lines) {
    const auto doubt = [&](double most, std::uint64_t seed) {
        const PaceJitter jitter = jitterOf(most, seed, keepsTimetable(estimate.known()));
        estimate.doubt(withL2(estimate, totalOf(runCoarsely(lines, jitter).later)));
    };
    const Evenness evenness = evennessOf(estimate.known());
    if (evenness != Evenness::InStep)
        doubt(kSlightlyUnevenPace, 1);
    if (evenness == Evenness::Ragged)
        doubt(kVeryUnevenPace, 2);
}

bool CoarseEstimator::keepsTimetable(const Tallies& known) const {
    // A turn that sends much to L2 ends early, which holds its SM back.
    const auto [demand, traffic] = sumOf(known);
    return launch_.machine.scheduler <= SchedulerPolicy::RoundRobin &&
           traffic.l2ReadSectors + traffic.l2WriteSectors + traffic.l2AtomicSectors <
               demand.requests;
}

CoarseEstimator::Evenness CoarseEstimator::evennessOf(const Tallies& known) const {
    const auto allAlike = [&boxes = survey_.boxes()](double BlockBox::*field) {
        return std::ranges::all_of(
            boxes, [&](const BlockBox& box) { return box.*field == boxes.front().*field; });
    };
    if (!keepsTimetable(known) || !allAlike(&BlockBox::duration))
        return Evenness::Ragged;
    const bool sameBursts = std::ranges::all_of(survey_.boxes(), [&](const BlockBox& box) {
        return box.warpGroups.front().burst == survey_.boxes().front().warpGroups.front().burst;
    });
    return allAlike(&BlockBox::events) && sameBursts ? Evenness::InStep : Evenness::Edges;
}

/// So few that hardly any of L2 is replaced meanwhile, going by the known part.
std::uint64_t CoarseEstimator::mergedEventsFor(const Tallies& known) const {
    const double warps =
        std::min(static_cast<double>(launch_.wave()), static_cast<double>(launch_.blocks())) *
        launch_.report.shape.warpsPerBlock();
    const double eventsToFillL2 = requestsOf(known) / warps * launch_.l2Sectors() /
                                  std::max(sectorsBroughtIn(sumOf(known).traffic), 1.0);
    return countNear(
        std::clamp(eventsToFillL2 / kMergesToFillL2, kFewestMergedEvents, kMostMergedEvents));
}

/// Of each SM.
double CoarseEstimator::tickEventsFor(const BlockLines& lines, double setShare) const {
    double events = 0;
    double squares = 0;
    for (std::uint64_t block = lines.firstBlock; block < boxOfBlock_.size(); ++block) {
        const double ofBlock = survey_.boxes()[boxOfBlock_[block]].events;
        events += ofBlock;
        squares += ofBlock * ofBlock;
    }
    const double busySms =
        std::min<double>(launch_.machine.gpu->smCount, static_cast<double>(launch_.blocks()));
    const double linesHeld = launch_.l2Sectors() / kSectorsPerLine * setShare;
    const double byBlock =
        squares / std::max(events, 1.0) * launch_.report.occupancy.blocksPerSm / kTicksPerBlock;
    const double byL2 =
        lines.lines == 0 ? byBlock : events / busySms * linesHeld / kTicksToFillL2 / lines.lines;
    return std::max<double>(Scheduler::kEventsPerTurn, std::min(byBlock, byL2));
}

CoarseEstimator::SetTraffic CoarseEstimator::runCoarsely(const BlockLines& lines,
                                                         const PaceJitter& jitter) {
    const CacheShape shape = atStart_.shapeOf(CacheLevel::L2);
    const double scale = shape.sets / std::max(1.0, std::ceil(1.0 * shape.sets / setStride_));
    const std::size_t sites = launch_.report.sites.size();
    const double tickEvents = tickEventsFor(lines, 1 / scale);
    const double events = survey_.work().events + static_cast<double>(launch_.blocks()) *
                                                      launch_.report.shape.warpsPerBlock();
    const double knownEvents = knownShare_ * events;
    Hierarchy caches = atStart_.forShareOfSets(setStride_);
    CoarseRun run(launch_, survey_, boxOfBlock_, lines, jitter);
    // The known part's accounts come after those of the groups.
    std::vector<Traffic> accounts((kSetGroups + 1) * sites);
    /// The oldest running block, each time that a further part of L2 has been replaced.
    std::vector<std::uint64_t> milestones{0};
    LineQueue queue;
    for (bool busy = true; busy;) {
        launch_.showProgress(run.eventsDone() / events);
        const double untilKnown = (knownEvents - run.eventsDone()) / launch_.machine.gpu->smCount;
        const bool early = untilKnown >= 1;
        busy = run.tick(early ? std::min(tickEvents, untilKnown) : tickEvents, queue);
        for (LineAccess& line : queue.lines())
            line.account += static_cast<std::uint32_t>(
                sites * (early ? kSetGroups : shape.setOf(line.address) / setStride_ % kSetGroups));
        if (queue.size() == 0)
            continue;
        caches.serveInL2(queue, accounts);
        Traffic total;
        for (const Traffic& account : accounts)
            total += account;
        const double fills = scale * sectorsBroughtIn(total) / launch_.l2Sectors();
        milestones.resize(
            std::max<std::size_t>(milestones.size(), countNear(kTicksToFillL2 * fills)),
            run.oldestBlock());
    }
    if (!jitter.share) {
        blocksBySm_ = run.blocksBySm();
        const auto twoFills = static_cast<std::size_t>(2 * kTicksToFillL2);
        firstBlockLeftInL2_ = milestones[milestones.size() - std::min(milestones.size(), twoFills)];
    }

    SetTraffic result;
    for (std::size_t group = 0; group <= kSetGroups; ++group) {
        Tallies tallies(sites);
        for (std::size_t site = 0; site < sites; ++site)
            tallies[site].traffic = accounts[group * sites + site];
        (group < kSetGroups ? result.later.emplace_back() : result.early) =
            plusScaled({}, tallies, scale);
    }
    return result;
}

void CoarseEstimator::estimateSms(Estimate& estimate, const Tallies& lately, double steps,
                                  double mostSteps) {
    const TrafficFields fields =
        launch_.l2Sectors() > 0 ? TrafficFields(kSmTraffic) : TrafficFields(Traffic::kFields);
    const auto atOnce = static_cast<std::size_t>(launch_.report.occupancy.blocksPerSm);
    const double l1Sectors = static_cast<double>(launch_.report.occupancy.l1Bytes) / kSectorBytes;
    const auto stepsOf = [&](std::uint64_t block) {
        return survey_.boxes()[boxOfBlock_[block]].steps;
    };
    const double waveSteps = stepsOf(survey_.blockAtShare(0.5)) * static_cast<double>(atOnce);
    const std::uint64_t count =
        countNear(std::clamp(steps / waveSteps, kFewestLoneSms, kMostLoneSms));
    const double stepsEach = steps / static_cast<double>(count);
    const double mostEach = std::min(mostSteps / static_cast<double>(count), 8 * steps);
    const std::size_t length = atOnce * countNear(std::max(1.0, stepsEach / waveSteps / 2));

    const bool inStep = evennessOf(estimate.known()) == Evenness::InStep;
    LoneSm sm(launch_);
    std::vector<Tallies> parts;
    bool cutShort = false;
    for (std::uint64_t part = 0; part < count; ++part) {
        launch_.showProgress(static_cast<double>(part) / static_cast<double>(count));
        const double within = chanceOf(part + 1);
        const std::uint64_t block =
            survey_.blockAtShare((static_cast<double>(part) + within) / static_cast<double>(count));
        const auto home = std::ranges::find_if(blocksBySm_, [block](const auto& starts) {
            return std::ranges::binary_search(starts, block, {}, &BlockStart::block);
        });
        if (home == blocksBySm_.end())
            continue;
        const std::span<const BlockStart> starts(*home);
        const auto place = static_cast<std::size_t>(
            std::ranges::lower_bound(starts, block, {}, &BlockStart::block) - starts.begin());
        const auto measureAfter = [&](std::size_t warming) {
            const std::size_t first = place / atOnce * atOnce;
            warming = std::min(warming, first);
            std::vector<LoneSm::Start> blocks;
            for (const BlockStart& start :
                 starts.subspan(first - warming, std::min(warming + length + atOnce,
                                                          starts.size() - first + warming)))
                blocks.push_back(
                    {start.block, blocks.size() < atOnce
                                      ? countNear(start.time - starts[first - warming].time)
                                      : 0});
            return sm.run(blocks, warming, length, mostEach);
        };
        // Blocks that start at different times need others before them, to be as far apart.
        LoneSm::Result result = measureAfter(inStep ? 0 : length);
        // If they have hardly filled L1, it matters that earlier blocks would have left it warm.
        if (inStep && !result.cutShort &&
            static_cast<double>(sumOf(result.tallies).traffic.l2ReadSectors) < 4 * l1Sectors)
            result = measureAfter(length);
        estimate.requestsRun += requestsOf(result.tallies);
        cutShort |= result.cutShort;
        parts.push_back(std::move(result.tallies));
    }
    estimate.follow(parts, fields);
    // A few SMs may agree by chance, so the known part has a say, which dwindles as they add up.
    // It has none on an access that it never reached, such as one in a long block's later loops.
    Tallies asKnown = estimate.following(lately, fields);
    for (std::size_t site = 0; site < asKnown.size(); ++site)
        if (estimate.known()[site].demand.sectors == 0)
            asKnown[site] = estimate.tallies[site];
    estimate.doubt(asKnown, 0.5 * kFewestLoneSms / static_cast<double>(count));
    estimate.doubtShare(fields, cutShort ? kErrorOfUnfinishedBlocks : kLeastSmError);
}

/// The coarse run leaves out touches that would surely hit, so only its misses count.
Tallies CoarseEstimator::withL2(const Estimate& estimate, const Tallies& later) const {
    Tallies result = estimate.tallies;
    for (std::size_t site = 0; site < result.size(); ++site) {
        Traffic& traffic = result[site].traffic;
        const auto misses = [&](std::uint64_t Traffic::*field) {
            return countNear(missesOf(estimate.known()[site].traffic, field) +
                             missesOf(later[site].traffic, field));
        };
        traffic.dramReadSectors = misses(&Traffic::dramReadSectors);
        traffic.dramWriteSectors = misses(&Traffic::dramWriteSectors);
        traffic.l2ReadHitSectors =
            traffic.l2ReadSectors -
            std::min(traffic.l2ReadSectors, misses(&Traffic::l2ReadHitSectors));
        traffic.l2WriteHitSectors =
            traffic.l2WriteSectors -
            std::min(traffic.l2WriteSectors, misses(&Traffic::l2WriteHitSectors));
    }
    return result;
}

void CoarseEstimator::estimateL2(Estimate& estimate, const SetTraffic& traffic) const {
    const Tallies later = totalOf(traffic.later);
    estimate.tallies = withL2(estimate, later);
    estimate.doubtHitsAsSectors();

    std::vector<Tallies> withoutEach;
    withoutEach.reserve(traffic.later.size());
    for (const Tallies& group : traffic.later)
        withoutEach.push_back(withL2(estimate, plusScaled({}, plusScaled(later, group, -1),
                                                          kSetGroups / (kSetGroups - 1.0))));
    estimate.doubtSpread(withoutEach);

    Tallies rival = estimate.tallies;
    for (const auto field : kL2Traffic) {
        const double mismatch =
            mismatchOf(estimate.known(), traffic.early, field, launch_.l2Sectors());
        const double share = std::max(kLeastCoarseError, mismatch - kToleratedMismatch);
        for (std::size_t site = 0; site < rival.size(); ++site)
            rival[site].traffic.*field += countNear(share * missesOf(later[site].traffic, field));
    }
    estimate.doubt(rival);
}

bool CoarseEstimator::leaveL2(double mostSteps) {
    std::optional<BlockLines> lines = listBlockLines(
        launch_, survey_, boxOfBlock_, {firstBlockLeftInL2_, 1, mergedEvents_}, mostSteps);
    if (!lines)
        return false;
    // Only the last use of a line decides whether it stays.
    std::vector<bool> usedLater(lines->lists.size());
    const auto empty = static_cast<std::uint32_t>(lines->lists.size());
    lines->lists.emplace_back();
    lines->lines = 0;
    for (auto use = lines->uses.rbegin(); use != lines->uses.rend(); ++use) {
        if (usedLater[*use]) {
            *use = empty;
        } else {
            usedLater[*use] = true;
            lines->lines += static_cast<double>(lines->lists[*use].size());
        }
    }
    const double tickEvents = tickEventsFor(*lines, 1);
    CoarseRun run(launch_, survey_, boxOfBlock_, *lines);
    for (LineQueue queue; run.tick(tickEvents, queue);) {
        launch_.control.throwIfCancelled();
        launch_.pipeline.replayInL2(queue);
    }
    return true;
}

} // namespace warpscope
