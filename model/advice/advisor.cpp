#include "model/advice/advisor.h"

#include "model/advice/findings.h"
#include "model/advice/result_check.h"
#include "model/advice/suggestions.h"
#include "model/explain/time_estimate.h"
#include "model/scenario/directive_edits.h"
#include "model/scenario/directives.h"
#include "model/tokens/words.h"
#include "model/whatif/assumption_trials.h"
#include "model/whatif/parallel.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace warpscope {
namespace {

using advice::Candidate;

/// A few dozen candidates must be simulated in the time of one ordinary run.
constexpr double kSearchEffort = 0.05;
/// The search records only this much, which is enough to draw sample requests from.
constexpr std::uint64_t kSampledSectors = 300'000;
constexpr std::size_t kMostRepairRounds = 6;
/// The estimate is too rough to refuse a fix for less.
constexpr double kToleratedSlowdown = 1.1;
/// A smaller share of the time is within what two samples of one launch differ by.
constexpr double kLeastTimeSaved = 0.03;

/// A candidate, and what became of it.
struct Trial {
    Candidate candidate;
    double score = 0; ///< Lower is better, and 1 is no gain.
    double work = 1;  ///< The share that is left of the work of the accesses that it changes.
    bool offered = false;
    std::string refusal; ///< Why one that looked promising was dropped.
};

bool changesOnlySettings(FixKind kind) {
    return kind == FixKind::Setting || kind == FixKind::CacheOperator;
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
    // Through another cache the same requests are counted in another unit, which is not more work.
    const bool rerouted = fix.kind == FixKind::CacheOperator;
    const double work = (workInTheSm(rerouted ? before : after) + workBeyondTheSm(after)) /
                        (workInTheSm(before) + workBeyondTheSm(before));
    const double enough = 1 - advice::kLeastGain;
    const bool lighter =
        !rerouted && changedShareLeft(comparison, workInTheSm) < enough && work < 1;
    // In a sample, a small change of traffic may be chance.
    const bool betterCached = changedShareLeft(comparison, workBeyondTheSm) < enough &&
                              work < (comparison.before.sampled ? enough : 0.99);
    const bool helps =
        changesOnlySettings(fix.kind)
            ? time <= 1 + kLeastTimeSaved && (lighter || betterCached || time < enough)
            : lighter;
    trial.offered = helps && time <= kToleratedSlowdown;
    if (helps && !trial.offered)
        trial.refusal =
            fmt::format("saves memory work, but by our estimate takes longer ({})",
                        formatChange(comparison.before.seconds, comparison.after.seconds));
    else if (!helps && (fix.kind == FixKind::Padding || fix.kind == FixKind::Swizzle))
        trial.refusal = "spreads these lanes better, but saves nothing overall once it is compiled";
    // Of two that are as good, the shorter edit wins, and one of the code wins over one of a `//@`
    // line, which no compiler reads.
    std::size_t lines = fix.diff.size();
    for (const EditedHeader& header : fix.edited.headers)
        lines += header.diff().size();
    const double bias =
        (fix.kind == FixKind::Parameter ? 1.06 : 1) + 0.001 * static_cast<double>(lines);
    trial.work = changedShareLeft(comparison, workInTheSm);
    trial.score = work * std::sqrt(time) * bias;
}

/// A default launch is read off the code, so an edit may change it. If the block changes, the fix
/// states the old launch, and that it was assumed.
Run simulateUnderSameLaunch(Candidate& candidate, const Run& baseline, const RunOptions& options) {
    Scenario scenario = withHeaders(baseline.scenario, candidate.fix.edited.headers);
    std::string& text = candidate.fix.edited.input;
    scenario.text = text;
    if (baseline.fromTrace)
        return simulate(scenario, options);
    const LaunchShape& wanted = baseline.report.launches.front().shape;
    // With a grid of its own, a launch is not held to the sizes that the host allocates.
    if (candidate.movesData && !baseline.outline.hasLaunchDirectives &&
        baseline.report.launches.size() == 1)
        scenario.overrides.grid = wanted.grid;
    Run run = advice::simulateWithGuessesOf(baseline, scenario, !candidate.changesLaunch, options);
    if (!run.scenario.overrides.block || baseline.outline.hasLaunchDirectives)
        return run;
    for (const auto& [name, size] : {std::pair("block", wanted.block), {"grid", wanted.grid}}) {
        if (!directiveValue(text, name))
            text = withDirective(
                text, name, fmt::format("{}{}", source::sidesOf(size, ","), source::kAssumedMark));
    }
    return run;
}

std::string whyNoTimeIsSaved(const Run& baseline, const Comparison& comparison) {
    const TimeEstimate estimate = estimateTime(baseline.machine, baseline.report);
    const double saved = comparison.before.seconds - comparison.after.seconds;
    if (!comparison.before.complete || !comparison.after.complete ||
        saved >= kLeastTimeSaved * comparison.before.seconds)
        return "";
    if (-saved >= kLeastTimeSaved * comparison.before.seconds)
        return "It saves memory work, but at this size it takes longer by our estimate.";
    if (estimate.mostlyLaunch())
        return "It saves memory work but next to no time, since this launch is so small that "
               "starting it takes most of the time.";
    return fmt::format("It saves memory work but {} by our estimate: the launch is limited by {}.",
                       saved > 0.01 * comparison.before.seconds ? "next to no time" : "no time",
                       estimate.limit());
}

void simulateTrial(Trial& trial, const Run& baseline, const RunOptions& options) {
    Fix& fix = trial.candidate.fix;
    const Run run = simulateUnderSameLaunch(trial.candidate, baseline, options);
    for (const Diagnostic& diagnostic : run.diagnostics) {
        if (diagnostic.severity == Severity::Error)
            trial.refusal = "does not run: " + diagnostic.message;
    }
    // The built-in front end stands in for a compiler that rejects the edit.
    if (run.failed() || run.outline.compiler != baseline.outline.compiler ||
        advice::warningCount(run) > advice::warningCount(baseline))
        return;
    fix.diff = diffLines(baseline.scenario.text, fix.edited.input);
    fix.comparison = compareRuns(baseline, run);
    fix.noTimeSaved = whyNoTimeIsSaved(baseline, fix.comparison);
    judgeTrial(trial);
}

/// A family holds the variants of one idea, of which only the best is offered. The edits that take
/// long to check form one family together.
std::vector<std::vector<Trial*>> familiesOf(std::vector<Trial>& trials,
                                            const advice::ResultChecker& checker) {
    using Key = std::tuple<FixKind, int, std::string>;
    std::map<std::optional<Key>, std::vector<Trial*>> byKey;
    for (Trial& trial : trials) {
        const Candidate& candidate = trial.candidate;
        const FixKind kind = candidate.fix.kind;
        const bool slow = checker.isSlowFor(candidate);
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

/// Keeps the best of a family that can be applied, and one that cannot if it is clearly better.
void checkFamily(const std::vector<Trial*>& family, advice::ResultChecker& checker,
                 const RunOptions& options) {
    Trial* applicable = nullptr;
    Trial* conditional = nullptr;
    for (Trial* trial : family) {
        Candidate& candidate = trial->candidate;
        trial->offered = false;
        if (applicable != nullptr || (conditional != nullptr && !candidate.fix.hostChange.empty()))
            continue;
        if (changesOnlySettings(candidate.fix.kind))
            candidate.fix.check = ResultCheck::CodeUnchanged;
        else if (const std::optional<std::string> refusal = checker.check(candidate, options))
            trial->refusal = "saves memory work, but " + *refusal;
        if (!trial->refusal.empty())
            continue;
        if (candidate.fix.applicable())
            applicable = trial;
        else if (conditional == nullptr)
            conditional = trial;
    }
    if (applicable != nullptr)
        applicable->offered = true;
    if (conditional != nullptr)
        conditional->offered = applicable == nullptr ||
                               conditional->work < applicable->work * (1 - advice::kLeastGain);
}

/// Compiled code merges neighbouring accesses, and a layout that is found for it keeps them merged.
/// One that parts them again may be better still, and only the code as written shows it.
void proposeLayoutsAsWritten(advice::Subject& subject, const Run& asWritten,
                             const RunOptions& options) {
    const std::vector<int> costly = subject.costlyArrays(Space::Shared);
    if (costly.empty() || &asWritten == &subject.run())
        return;
    advice::Subject written(asWritten, &asWritten, options);
    advice::proposeSharedLayouts(written);
    for (Candidate& candidate : written.candidates) {
        candidate.array = subject.arrayLike(written.array(candidate.array)).value_or(-1);
        const bool known = std::ranges::any_of(subject.candidates, [&](const Candidate& other) {
            return other.fix.edited == candidate.fix.edited;
        });
        if (!known && std::ranges::count(costly, candidate.array) != 0)
            subject.candidates.push_back(std::move(candidate));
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

std::vector<Trial> searchForFixes(advice::Subject& subject, const Run* asWritten,
                                  const RunOptions& options) {
    for (const auto propose :
         {advice::proposeSharedLayouts, advice::proposeSharedForLocal,
          advice::proposeStagedTranspose, advice::proposeSharedTiles, advice::proposeThreadMappings,
          advice::proposeWideAccesses, advice::proposeStructAlignments,
          advice::proposeGlobalLayouts, advice::proposeCacheChoices, advice::proposeParameters}) {
        options.control.throwIfCancelled();
        propose(subject);
    }
    if (asWritten != nullptr)
        proposeLayoutsAsWritten(subject, *asWritten, withProgressBetween(options, 0.1, 0.1));
    std::vector<Trial> trials;
    trials.reserve(subject.candidates.size());
    for (Candidate& candidate : subject.candidates)
        trials.push_back({std::move(candidate)});
    forEachInParallel(trials.size(), withProgressBetween(options, 0.1, 0.6),
                      [&](std::size_t index, const RunOptions& each) {
                          simulateTrial(trials[index], subject.run(), each);
                      });

    if (std::ranges::none_of(trials, &Trial::offered))
        return trials;

    advice::ResultChecker checker(subject, withProgressBetween(options, 0.6, 0.6));
    const std::vector<std::vector<Trial*>> families = familiesOf(trials, checker);
    forEachInParallel(families.size(), withProgressBetween(options, 0.6, 1),
                      [&](std::size_t index, const RunOptions& each) {
                          checkFamily(families[index], checker, each);
                      });
    // Tiles are filled by the threads in their present roles, so those are put right first.
    std::ranges::stable_sort(trials, {}, [](const Trial& trial) {
        const Fix& fix = trial.candidate.fix;
        return std::tuple(!fix.applicable(), trial.candidate.movesData,
                          fix.kind == FixKind::SharedTiles, trial.score);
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

/// Nothing if that is how the baseline ran already, or if only a compiler can read the text.
std::optional<Run> runAsWritten(const Run& baseline, const RunOptions& options) {
    if (baseline.fromTrace || baseline.outline.compiler == Compiler::Builtin)
        return std::nullopt;
    Scenario scenario = baseline.scenario;
    scenario.overrides.settings.compiler = Compiler::Builtin;
    Run run = simulate(scenario, options);
    return run.failed() || run.outline.compiler != Compiler::Builtin
               ? std::nullopt
               : std::optional(std::move(run));
}

/// `weigh` also finds out which assumptions decide a cost, and what other algorithms would help,
/// which only the wording needs.
Advice adviceFor(const Scenario& scenario, const RunOptions& options, bool weigh) {
    RunOptions search = options;
    search.effort *= kSearchEffort;
    RunOptions recorded = withProgressBetween(search, 0, 0.1);
    recorded.record = true;
    recorded.recordSectors = kSampledSectors;
    Advice advice{(weigh ? simulateAndWeigh : simulate)(selfContained(scenario), recorded)};
    const Run& baseline = advice.baseline;
    if (baseline.failed())
        return advice;
    advice.neverRan = advice::accessesThatNeverRan(baseline, options.control);
    if (baseline.report.counters().total().demand.requests == 0)
        return advice;

    const std::optional<Run> written = runAsWritten(baseline, withProgressBetween(recorded, 1, 1));
    const bool builtIn = !baseline.fromTrace && baseline.outline.compiler == Compiler::Builtin;
    const Run* asWritten = written ? &*written : builtIn ? &baseline : nullptr;
    advice::Subject subject(baseline, asWritten, withProgressBetween(search, 0.1, 0.1));
    std::map<int, std::string> refusals;
    for (Trial& trial : searchForFixes(subject, asWritten, search)) {
        ++advice.candidatesTried;
        if (trial.offered)
            advice.fixes.push_back(std::move(trial.candidate.fix));
        else if (!trial.refusal.empty())
            refusals.emplace(trial.candidate.array,
                             fmt::format("“{}” {}.", trial.candidate.fix.title, trial.refusal));
    }
    advice.findings = advice::findingsOf(subject, advice.fixes, refusals);
    if (weigh)
        advice.suggestions =
            advice::suggestionsFor(subject, advice.fixes, withProgressBetween(recorded, 1, 1));
    return advice;
}

} // namespace

Advice advise(const Scenario& scenario, const RunOptions& options) {
    return adviceFor(scenario, options, true);
}

Repair repair(const Advice& advice, Editable editable, const RunOptions& options) {
    Repair done{advice.baseline.scenario.text};
    std::vector<EditedHeader>& headers = done.edited.headers;
    for (std::vector<Fix> fixes = advice.fixes;;) {
        std::erase_if(fixes, [](const Fix& fix) { return !fix.applicable(); });
        const auto best = std::ranges::find_if(fixes, [&](const Fix& fix) {
            return editable == Editable::InputAndHeaders || fix.edited.headers.empty();
        });
        if (best == fixes.end()) {
            done.withheld = std::move(fixes);
            return done;
        }
        done.edited.input = best->edited.input;
        for (const EditedHeader& header : best->edited.headers) {
            const auto earlier = std::ranges::find(headers, header.path, &EditedHeader::path);
            (earlier != headers.end() ? *earlier : headers.emplace_back(header)).text = header.text;
        }
        done.applied.push_back(std::move(*best));
        if (done.applied.size() == kMostRepairRounds)
            return done;
        Scenario scenario = withHeaders(advice.baseline.scenario, headers);
        scenario.text = done.edited.input;
        fixes = adviceFor(scenario, options, false).fixes;
    }
}

} // namespace warpscope
