#include "model/advice/advisor.h"

#include "model/advice/findings.h"
#include "model/advice/result_check.h"
#include "model/scenario/directive_edits.h"
#include "model/whatif/parallel.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace warpscope {
namespace {

using advice::Candidate;

/// A few dozen candidates must be simulated in the time of one ordinary run.
constexpr double kSearchEffort = 0.05;
/// Enough of a recording to draw samples from.
constexpr std::uint64_t kSampledSectors = 300'000;
constexpr std::size_t kMostRepairRounds = 6;
/// The estimate is too rough to refuse a fix for less.
constexpr double kToleratedSlowdown = 1.1;

/// A candidate, and what became of it.
struct Trial {
    Candidate candidate;
    double score = 0; ///< Lower is better, and 1 is no gain.
    bool offered = false;
    std::string refusal; ///< Why one that looked promising was dropped.
};

bool changesOnlySettings(FixKind kind) {
    return kind == FixKind::Setting || kind == FixKind::CacheOperator;
}

bool movesTheHostsData(FixKind kind) {
    return kind == FixKind::TransposedArray || kind == FixKind::PitchedArray ||
           kind == FixKind::Alignment || kind == FixKind::StructOfArrays;
}

double workInTheSm(const Tally& tally) {
    return advice::burdenOf(tally.demand);
}

/// A sector from DRAM takes about twice as long as one from L2.
double workBeyondTheSm(const Tally& tally) {
    const Traffic& traffic = tally.traffic;
    return static_cast<double>(traffic.l2ReadSectors + traffic.l2WriteSectors +
                               2 * (traffic.dramReadSectors + traffic.dramWriteSectors));
}

/// The share of some work that is left, among the accesses for which it changed.
double changedShareLeft(const Comparison& comparison, double (*workOf)(const Tally&)) {
    double before = 0;
    double after = 0;
    for (const AccessChange& change : comparison.accesses) {
        const double was = change.before ? workOf(change.before->tally) : 0;
        const double is = change.after ? workOf(change.after->tally) : 0;
        if (std::abs(is - was) > 0.02 * was) {
            before += was;
            after += is;
        }
    }
    return before > 0 ? after / before : 1;
}

void judgeTrial(Trial& trial) {
    const Fix& fix = trial.candidate.fix;
    const Comparison& comparison = fix.comparison;
    const Tally before = comparison.before.counters.total();
    const Tally after = comparison.after.counters.total();
    const double time =
        comparison.before.seconds > 0 ? comparison.after.seconds / comparison.before.seconds : 1;
    // Another path counts the same requests in another unit, which is no more work.
    const bool rerouted = fix.kind == FixKind::CacheOperator;
    const double work = (workInTheSm(rerouted ? before : after) + workBeyondTheSm(after)) /
                        (workInTheSm(before) + workBeyondTheSm(before));
    const double enough = 1 - advice::kLeastGain;
    const bool lighter =
        !rerouted && changedShareLeft(comparison, workInTheSm) < enough && work < 1;
    // In a sample, a small change of traffic may be chance.
    const bool betterCached = changedShareLeft(comparison, workBeyondTheSm) < enough &&
                              work < (comparison.before.sampled ? enough : 0.99);
    const bool helps = changesOnlySettings(fix.kind)
                           ? time <= 1.01 && (lighter || betterCached || time < enough)
                           : lighter;
    trial.offered = helps && time <= kToleratedSlowdown;
    if (helps && !trial.offered)
        trial.refusal =
            fmt::format("saves memory work, but by our estimate takes longer ({})",
                        formatChange(comparison.before.seconds, comparison.after.seconds));
    // Of two that are as good, the shorter edit wins, and one of the code wins over one of a `//@`
    // line, which no compiler reads.
    const double bias =
        (fix.kind == FixKind::Parameter ? 1.06 : 1) + 0.001 * static_cast<double>(fix.diff.size());
    trial.score = work * std::sqrt(time) * bias;
}

/// A default launch is read off the code, so an edit may change it. The fix then states the old
/// one.
Run simulateUnderSameLaunch(Fix& fix, const Run& baseline, const RunOptions& options) {
    const LaunchShape& wanted = baseline.report.launches.front().shape;
    const bool implied = !baseline.outline.hasLaunchDirectives && !baseline.fromTrace;
    Scenario scenario = baseline.scenario;
    // With a grid of its own, a launch is not held to the sizes that the host allocates.
    if (implied && movesTheHostsData(fix.kind))
        scenario.overrides.grid = wanted.grid;
    scenario.text = fix.text;
    Run run = simulate(scenario, options);
    const bool choosesLaunch =
        fix.kind == FixKind::Parameter ||
        directiveValue(fix.text, "block") != directiveValue(baseline.scenario.text, "block");
    if (!implied || choosesLaunch || run.report.launches.empty())
        return run;
    const LaunchShape& found = run.report.launches.front().shape;
    if (found.block == wanted.block && found.grid == wanted.grid)
        return run;
    scenario.text = fix.text = withGrid(withBlock(fix.text, wanted.block), wanted.grid);
    return simulate(scenario, options);
}

void simulateTrial(Trial& trial, const Run& baseline, const RunOptions& options) {
    Fix& fix = trial.candidate.fix;
    const Run run = simulateUnderSameLaunch(fix, baseline, options);
    for (const Diagnostic& diagnostic : run.diagnostics) {
        if (diagnostic.severity == Severity::Error)
            trial.refusal = "does not run: " + diagnostic.message;
    }
    if (run.failed() || advice::warningCount(run) > advice::warningCount(baseline))
        return;
    fix.diff = diffLines(baseline.scenario.text, fix.text);
    fix.comparison = compareRuns(baseline, run);
    judgeTrial(trial);
}

/// Variants of one idea, of which only the best is offered. So it is with all the edits that take
/// long to check.
std::vector<std::vector<Trial*>> familiesOf(std::vector<Trial>& trials,
                                            const advice::ResultChecker& checker) {
    using Key = std::tuple<FixKind, int, std::string>;
    std::map<std::optional<Key>, std::vector<Trial*>> byKey;
    for (Trial& trial : trials) {
        const Candidate& candidate = trial.candidate;
        const FixKind kind = candidate.fix.kind;
        const bool slow =
            !changesOnlySettings(kind) && !movesTheHostsData(kind) && checker.isSlowFor(kind);
        if (trial.offered)
            byKey[slow ? std::optional<Key>() : Key{kind, candidate.array, candidate.directive}]
                .push_back(&trial);
    }
    std::vector<std::vector<Trial*>> families;
    for (auto& [key, family] : byKey) {
        std::stable_sort(family.begin(), family.end(),
                         [](const Trial* a, const Trial* b) { return a->score < b->score; });
        families.push_back(std::move(family));
    }
    return families;
}

/// Keeps the best of a family whose results are right.
void checkFamily(const std::vector<Trial*>& family, advice::ResultChecker& checker,
                 const RunOptions& options) {
    bool found = false;
    for (Trial* trial : family) {
        Fix& fix = trial->candidate.fix;
        std::optional<ResultCheck> check;
        if (!found) {
            check = changesOnlySettings(fix.kind) ? ResultCheck::CodeUnchanged
                    : movesTheHostsData(fix.kind) ? ResultCheck::NotChecked
                                                  : checker.check(trial->candidate, options);
            trial->refusal =
                check ? ""
                      : "saves memory work, but we could not show that its results are the same";
        }
        fix.check = check.value_or(ResultCheck::NotChecked);
        trial->offered = check.has_value();
        found = found || trial->offered;
    }
}

RunOptions withProgressBetween(RunOptions options, double from, double to) {
    if (options.control.onProgress) {
        options.control.onProgress = [report = options.control.onProgress, from,
                                      to](double fraction) {
            report(from + (to - from) * fraction);
        };
    }
    return options;
}

std::vector<Trial> searchForFixes(advice::Subject& subject, const RunOptions& options) {
    for (const auto propose :
         {advice::proposeSharedLayouts, advice::proposeSharedForLocal,
          advice::proposeStagedTranspose, advice::proposeSharedTiles, advice::proposeThreadMappings,
          advice::proposeGlobalLayouts, advice::proposeCacheChoices, advice::proposeParameters}) {
        options.control.throwIfCancelled();
        propose(subject);
    }
    std::vector<Trial> trials;
    trials.reserve(subject.candidates.size());
    for (Candidate& candidate : subject.candidates)
        trials.push_back({std::move(candidate)});
    forEachInParallel(trials.size(), withProgressBetween(options, 0.1, 0.6),
                      [&](std::size_t index, const RunOptions& each) {
                          simulateTrial(trials[index], subject.run(), each);
                      });

    advice::ResultChecker checker(subject.run());
    const std::vector<std::vector<Trial*>> families = familiesOf(trials, checker);
    forEachInParallel(families.size(), withProgressBetween(options, 0.6, 1),
                      [&](std::size_t index, const RunOptions& each) {
                          checkFamily(families[index], checker, each);
                      });
    // Tiles are filled by the threads in their present roles, so those are put right first.
    std::ranges::stable_sort(trials, {}, [](const Trial& trial) {
        const Fix& fix = trial.candidate.fix;
        return std::tuple(!fix.applicable(), fix.kind == FixKind::SharedTiles, trial.score);
    });
    return trials;
}

/// Candidates are edits of the text, so no override may hide them. None of them changes the GPU,
/// whose file a flag may name from anywhere.
Scenario selfContained(Scenario scenario) {
    scenario.text = withOverrides(scenario.text, scenario.overrides);
    Overrides kept;
    kept.settings.arch = scenario.overrides.settings.arch;
    kept.includeFolders = scenario.overrides.includeFolders;
    scenario.overrides = std::move(kept);
    return scenario;
}

} // namespace

Advice advise(const Scenario& scenario, const RunOptions& options) {
    RunOptions search = options;
    search.effort *= kSearchEffort;
    RunOptions recorded = withProgressBetween(search, 0, 0.1);
    recorded.record = true;
    recorded.recordSectors = kSampledSectors;
    Advice advice{simulate(selfContained(scenario), recorded)};
    if (advice.baseline.failed() || advice.baseline.report.counters().total().demand.requests == 0)
        return advice;

    advice::Subject subject(advice.baseline, withProgressBetween(search, 0.1, 0.1));
    std::map<int, std::string> refusals;
    for (Trial& trial : searchForFixes(subject, search)) {
        ++advice.candidatesTried;
        if (trial.offered)
            advice.fixes.push_back(std::move(trial.candidate.fix));
        else if (!trial.refusal.empty())
            refusals.emplace(trial.candidate.array,
                             fmt::format("“{}” {}.", trial.candidate.fix.title, trial.refusal));
    }
    advice.findings = advice::findingsOf(subject, advice.fixes, refusals);
    return advice;
}

Repair repair(const Advice& advice, const RunOptions& options) {
    Scenario scenario = advice.baseline.scenario;
    std::vector<Fix> fixes = advice.fixes;
    std::vector<Fix> applied;
    while (!fixes.empty() && fixes.front().applicable()) {
        scenario.text = fixes.front().text;
        applied.push_back(std::move(fixes.front()));
        fixes = applied.size() < kMostRepairRounds ? advise(scenario, options).fixes
                                                   : std::vector<Fix>();
    }
    return {scenario.text, std::move(applied)};
}

} // namespace warpscope
