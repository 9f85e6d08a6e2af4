#include "model/simulation/survey/loop_watch.h"

#include "model/base/wording.h"
#include "model/simulation/survey/block_surveyor.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope {
namespace {

/// Watching is slow, so it takes this share of the time in which nothing has changed.
constexpr std::uint64_t kQuietStepsPerWatchedStep = 32;
constexpr std::uint64_t kFewestWatchedRounds = 4;

std::string unforeseenLimitText(std::uint64_t limit, std::string_view unit) {
    return fmt::format("is still in it at the limit of {} {}, and its end cannot be worked out; "
                       "check its condition and step, or try a smaller problem",
                       formatCount(limit), unit);
}

const ir::BlockExecutor& firstRunning(const std::vector<ir::BlockExecutor*>& executors) {
    return **std::ranges::find_if(executors, &ir::BlockExecutor::isRunning);
}

} // namespace

bool LoopWatch::blocksAreIndependent() {
    if (!loops_)
        loops_ = ir::assembleLoops(context_.program, context_.launch);
    return !loops_->facts.writesGlobalValues;
}

void LoopWatch::afterRound(const std::vector<ir::BlockExecutor*>& executors, std::uint64_t steps) {
    if (const std::uint64_t finished = context_.effort().finishedWarps;
        finished != finishedWarps_) {
        finishedWarps_ = finished;
        stepsAtLastFinish_ = steps;
        changesAtFirstLook_.reset();
        setWatching(executors, false);
    }
    if (steps - stepsAtLastFinish_ < patience_ ||
        std::ranges::none_of(executors, &ir::BlockExecutor::isRunning))
        return;
    if (!blocksAreIndependent())
        return watchTogether(executors, steps);
    patience_ *= 2;
    const auto unchecked = std::ranges::find_if(executors, [&](const ir::BlockExecutor* executor) {
        return executor->isRunning() && !blocksThatEnd_.contains(executor->block());
    });
    if (unchecked != executors.end())
        checkThatBlockEnds((*unchecked)->block());
}

void LoopWatch::checkThatBlockEnds(std::uint64_t block) {
    if (!blocksAreIndependent() || !blocksThatEnd_.insert(block).second)
        return;
    ir::LaunchContext::Options options = context_.options;
    options.workers = 1;
    options.addSite = [](const Site&) { return 0U; };
    ir::LaunchContext alone(context_.program, context_.launch, *loops_, context_.image, options);
    const ir::ApartFromLaunch apart(alone);
    BlockSurveyor surveyor(alone, control_);
    if (const std::optional<BlockSurvey> survey =
            surveyor.survey(block, {}, {kMaxUnforeseenSteps, kMaxBlockInstructions})) {
        blockInstructions_ = std::max(blockInstructions_, survey->work.instructions);
        return;
    }
    surveyor.executor().failAtLimit(
        surveyor.spent() > kMaxUnforeseenSteps
            ? unforeseenLimitText(kMaxUnforeseenSteps, "steps")
            : fmt::format("would take its block past the limit of {} instructions; check its "
                          "condition and step, or try a smaller problem",
                          formatCount(kMaxBlockInstructions)));
}

void LoopWatch::setWatching(const std::vector<ir::BlockExecutor*>& executors, bool watching) {
    if (watching == watchedRounds_.has_value())
        return;
    watchedRounds_ = watching ? std::optional<std::uint64_t>(0) : std::nullopt;
    for (ir::BlockExecutor* executor : executors)
        executor->watchForCycles(watching);
}

void LoopWatch::watchTogether(const std::vector<ir::BlockExecutor*>& executors,
                              std::uint64_t steps) {
    std::uint64_t changes = 0;
    for (const ir::BlockExecutor* executor : executors)
        changes += executor->changes();
    if (changes != changes_ || !changesAtFirstLook_) {
        changes_ = changes;
        changesAtFirstLook_ = changesAtFirstLook_.value_or(changes);
        stepsAtLastChange_ = steps;
        quietUntilWatch_ = kStepsBeforeFirstLook;
        setWatching(executors, false);
    }
    const std::uint64_t quiet = steps - stepsAtLastChange_;
    if (changes - changesAtFirstLook_.value_or(0) > kMaxUnforeseenChanges)
        firstRunning(executors).failAtLimit(
            unforeseenLimitText(kMaxUnforeseenChanges, "stored values"));
    if (quiet > kMaxUnforeseenSteps)
        firstRunning(executors).failAtLimit(unforeseenLimitText(kMaxUnforeseenSteps, "steps"));

    if (!watchedRounds_) {
        stepsAtWatch_ = steps;
        return setWatching(executors, quiet >= quietUntilWatch_);
    }
    if (std::ranges::all_of(executors, [](const ir::BlockExecutor* executor) {
            return !executor->isRunning() || executor->isStuck();
        }))
        firstRunning(executors).failAsEndless();
    if (++*watchedRounds_ >= kFewestWatchedRounds &&
        steps - stepsAtWatch_ >= quiet / kQuietStepsPerWatchedStep) {
        quietUntilWatch_ = 2 * quiet;
        setWatching(executors, false);
    }
}

} // namespace warpscope
