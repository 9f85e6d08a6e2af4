#include "model/advice/result_check.h"

#include "model/advice/reading/reach.h"
#include "model/base/ascii.h"
#include "model/scenario/directive_edits.h"
#include "model/tokens/words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace warpscope::advice {
namespace {

/// In warp instructions. Past the first limit, an edit is checked on a corner of the grid if it
/// acts within a block, or else at a smaller size if there is one. An edit on trial is still
/// compared whole up to the second. Past the third, nothing is.
constexpr std::uint64_t kQuickCheckLimit = 3'000'000;
constexpr std::uint64_t kTrialLimit = 50'000'000;
constexpr std::uint64_t kWholeCheckLimit = 200'000'000;
/// Blocks that are longer than this together get smaller sizes too.
constexpr std::uint64_t kFirstBlocksLimit = 750'000;
constexpr std::uint64_t kCornerSide = 2;
/// A parameter from this value on is taken for a size, and not for a tile or a switch.
constexpr std::int64_t kLeastSize = 128;
/// No two are equal, and none is a multiple of a block's side.
constexpr std::array kRaggedSizes{75, 53, 91, 43, 67, 101};

using Defines = std::map<std::string, std::string>;

std::uint64_t instructionsOf(const Run& run) {
    std::uint64_t instructions = 0;
    for (const LaunchReport& launch : run.report.launches)
        instructions += launch.warpInstructions;
    return instructions;
}

bool runsAsCleanly(const Run& run, const Run& original) {
    return !run.failed() && warningCount(run) <= warningCount(original);
}

RunOptions computing(RunOptions options) {
    options.computeResults = true;
    return options;
}

std::string withFirstBlocks(const std::string& text, const Run& run) {
    const std::vector<LaunchReport>& launches = run.report.launches;
    const auto cornerOf = [&](std::size_t launch) {
        const LaunchReport& whole = launches[std::min(launch, launches.size() - 1)];
        const Dim3& grid = whole.shape.grid;
        const bool longBlocks = whole.warpInstructions / grid.count() > kQuickCheckLimit / 16;
        const std::uint64_t side = longBlocks ? 1 : kCornerSide;
        return Dim3{std::min(grid.x, side), std::min(grid.y, side), 1};
    };
    if (!run.outline.hasLaunchDirectives)
        return withGrid(text, cornerOf(0));
    return withLaunchArguments(text, [&](std::size_t launch, std::vector<std::string>& arguments) {
        arguments[0] = fmt::format("dim3({}, {})", cornerOf(launch).x, cornerOf(launch).y);
    });
}

/// Contents such as `i % 5` could hide a mix-up, so they give way to distinct values, unless an
/// address or a branch depends on them.
std::optional<Contents> contentsToMakeUp(Scenario scenario, const RunOptions& options) {
    const std::string given = scenario.text;
    if (withoutContents(given, Contents::All) == given)
        return std::nullopt;
    const Run original = simulate(scenario, options);
    for (const Contents contents : {Contents::All, Contents::FloatingPoint}) {
        scenario.text = withoutContents(given, contents);
        if (scenario.text == given)
            break;
        const Run run = simulate(scenario, options);
        if (runsAsCleanly(run, original) &&
            run.outline.assumptions.size() <= original.outline.assumptions.size())
            return contents;
    }
    return std::nullopt;
}

/// Halves the sizes for as long as the original still runs cleanly and has more instructions than
/// wanted.
Defines smallerSizesFor(Scenario scenario, std::uint64_t wanted, const RunOptions& options) {
    const Run original = simulate(scenario, options);
    std::uint64_t instructions = instructionsOf(original);
    std::vector<Parameter> sizes = original.outline.parameters;
    while (instructions > wanted) {
        std::erase_if(sizes, [](const Parameter& size) {
            return size.value < kLeastSize || size.value % 2 != 0;
        });
        if (sizes.empty())
            break;
        Parameter& largest = *std::ranges::max_element(sizes, {}, &Parameter::value);
        Scenario halved = scenario;
        halved.overrides.defines[largest.name] = std::to_string(largest.value /= 2);
        const Run run = simulate(halved, options);
        if (!runsAsCleanly(run, original) || instructionsOf(run) >= instructions) {
            largest.value = 0;
            continue;
        }
        scenario = std::move(halved);
        instructions = instructionsOf(run);
    }
    return instructions <= kWholeCheckLimit ? scenario.overrides.defines : Defines{};
}

/// A pitch keeps its value: rows that overlapped would make the original itself depend on the order
/// of its threads.
Defines raggedSizesFor(const Run& run, bool reversed) {
    std::vector<std::string> names;
    for (const Parameter& size : run.outline.parameters) {
        const bool pitch =
            size.name.starts_with("ld") || source::containsAnyOf(size.name, {"LD"}) ||
            source::containsAnyOf(lowercased(size.name), {"stride", "pitch", "step"});
        if (size.origin == Parameter::Origin::Assumed && size.value >= kLeastSize && !pitch)
            names.push_back(size.name);
    }
    if (reversed)
        std::ranges::reverse(names);
    Defines sizes;
    for (std::size_t at = 0; at < names.size(); ++at)
        sizes[names[at]] = std::to_string(kRaggedSizes[at % kRaggedSizes.size()]);
    return sizes;
}

/// Never square, and with a last warp that is not full.
Dim3 otherBlockThan(const Dim3& block) {
    return block.y > 1 ? Dim3{12, 5, 1} : Dim3{std::max<std::uint64_t>(block.x * 3 / 8, 1), 1, 1};
}

/// The tokens on the lines that a fix replaces, in any file.
std::vector<const Token*> editedTokens(const WrittenCode& code, const Fix& fix) {
    std::set<std::pair<std::string, int>> removed; // By the file's path.
    const auto note = [&](const std::string& path, const std::vector<DiffLine>& diff) {
        for (const DiffLine& line : diff)
            if (line.kind == DiffLine::Kind::Removed)
                removed.emplace(path, line.line);
    };
    note("", fix.diff);
    for (const EditedHeader& header : fix.edited.headers)
        note(header.path, header.diff());
    std::vector<const Token*> tokens = code.tokensInOrder();
    std::erase_if(tokens, [&](const Token* token) {
        return !removed.contains({code.files()[token->file].path, token->range.line});
    });
    return tokens;
}

/// Programs that we never see may include a header too. An edit of it suits them all only if it
/// rests on no premise and is whole within one function: a kernel, or one that owns the array.
bool suitsEveryIncluder(const Subject& subject, const Candidate& candidate,
                        const std::vector<const Token*>& edited) {
    const WrittenCode& code = subject.code();
    const WrittenFunction* function = edited.empty() ? nullptr : code.functionAround(*edited[0]);
    if (function == nullptr || !candidate.premise.none() ||
        !std::ranges::all_of(edited,
                             [&](const Token* token) { return function->whole.contains(*token); }))
        return false;
    const Token* array = candidate.array >= 0 ? subject.nameOf(candidate.array) : nullptr;
    return function->kernel || (array != nullptr && function->whole.contains(*array));
}

bool isProof(ResultCheck check) {
    return check == ResultCheck::Same || check == ResultCheck::NothingStored;
}

std::string assumedSizesOf(const Run& run) {
    std::vector<std::string> values;
    for (const Assumption& assumption : run.outline.assumptions) {
        if (assumption.kind != Assumption::Kind::Contents &&
            assumption.kind != Assumption::Kind::Texture)
            values.push_back(fmt::format("{} is {}", assumption.name, assumption.value));
    }
    return fmt::format("{}", fmt::join(values, " and "));
}

} // namespace

std::size_t warningCount(const Run& run) {
    return std::count_if(run.diagnostics.begin(), run.diagnostics.end(),
                         [](const Diagnostic& one) { return one.severity == Severity::Warning; });
}

Run simulateWithGuessesOf(const Run& original, Scenario edited, bool sameShape,
                          const RunOptions& options) {
    Run run = simulate(edited, options);
    bool differs = false;
    for (const Assumption& guess : original.outline.assumptions) {
        const auto now = std::ranges::find(run.outline.assumptions, guess.name, &Assumption::name);
        if (guess.kind == Assumption::Kind::Value && now != run.outline.assumptions.end()) {
            edited.overrides.defines.emplace(guess.name, guess.value);
            differs = differs || now->value != guess.value;
        }
    }
    if (sameShape && run.report.launches.size() == 1 && original.report.launches.size() == 1) {
        const LaunchShape& wanted = original.report.launches.front().shape;
        const LaunchShape& found = run.report.launches.front().shape;
        edited.overrides.grid = wanted.grid;
        if (found.block != wanted.block)
            edited.overrides.block = wanted.block;
        differs = differs || found.grid != wanted.grid || found.block != wanted.block;
    }
    return differs ? simulate(edited, options) : std::move(run);
}

ResultChecker::ResultChecker(const Subject& subject, const RunOptions& options)
    : subject_(subject), launches_(subject.run(), subject.code(), options) {}

bool ResultChecker::isSlowFor(const Candidate& candidate) const {
    return candidate.movesWorkBetweenBlocks && instructionsOf(subject_.run()) > kQuickCheckLimit;
}

Scenario ResultChecker::Reference::scenarioFor(const std::string& text) const {
    const std::string launched = firstBlocks ? withFirstBlocks(text, set->run) : text;
    Scenario scenario = set->scenarioFor(madeUp ? withoutContents(launched, *madeUp) : launched);
    scenario.overrides = overrides;
    return scenario;
}

/// Leaves the reference without a run if there is nothing of that extent to compare.
void ResultChecker::prepare(Reference& reference, Extent extent, const RunOptions& options) const {
    const std::string& text = subject_.code().input();
    const Run& advised = reference.set->run;
    Overrides& overrides = reference.overrides;
    reference.firstBlocks = extent == Extent::FirstBlocks;
    const bool otherValues = extent == Extent::OtherSizes || extent == Extent::OtherBlock;
    if (extent == Extent::FirstBlocks || extent == Extent::SmallerSize) {
        overrides.defines =
            smallerSizesFor(reference.scenarioFor(text),
                            reference.firstBlocks ? kFirstBlocksLimit : kQuickCheckLimit, options);
    } else if (otherValues) {
        overrides.defines = raggedSizesFor(advised, extent == Extent::OtherBlock);
        if (extent == Extent::OtherBlock && assumesAny(advised, {Assumption::Kind::Block}))
            overrides.block = otherBlockThan(advised.report.launches.front().shape.block);
    }
    if (extent != Extent::Whole && !reference.firstBlocks && overrides.defines.empty() &&
        !overrides.block)
        return;
    if (otherValues) {
        // The original may not be meant for such values.
        const Run original = simulate(reference.scenarioFor(text), options);
        if (!runsAsCleanly(original, advised))
            return;
        if (instructionsOf(original) > kQuickCheckLimit)
            reference.firstBlocks = true;
    }
    reference.madeUp = contentsToMakeUp(reference.scenarioFor(text), options);
    reference.run = simulate(reference.scenarioFor(text), computing(options));
}

const ResultChecker::Reference& ResultChecker::referenceFor(const LaunchSet& set, Extent extent,
                                                            bool asWritten,
                                                            const RunOptions& options) {
    std::unique_lock lock(mutex_);
    Reference& reference = references_[{&set, extent, asWritten}];
    lock.unlock();
    std::call_once(reference.once, [&] {
        reference.set = &set;
        reference.overrides = set.run.scenario.overrides;
        if (asWritten)
            reference.overrides.settings.compiler = Compiler::Builtin;
        prepare(reference, extent, options);
    });
    return reference;
}

std::optional<ResultCheck> ResultChecker::compare(const Candidate& candidate, const LaunchSet& set,
                                                  Extent extent, const RunOptions& options) {
    // As written is quicker, and no compiler rounds the two versions differently. But it is the
    // compiler that makes use of an alignment.
    const bool asWritten =
        candidate.fix.kind != FixKind::StructAlignment && subject_.runsAsWritten();
    const Reference* reference = &referenceFor(set, extent, asWritten, options);
    if (asWritten && reference->run && reference->run->failed())
        reference = &referenceFor(set, extent, false, options);
    if (!reference->run || reference->run->failed())
        return ResultCheck::NotChecked;
    const Run& original = *reference->run;
    const Run edited =
        simulateWithGuessesOf(original,
                              withHeaders(reference->scenarioFor(candidate.fix.edited.input),
                                          candidate.fix.edited.headers),
                              !candidate.changesLaunch, computing(options));
    if (!runsAsCleanly(edited, original) || edited.resultDigests != original.resultDigests)
        return std::nullopt;
    if (original.resultDigests.empty()) {
        const Counters counters = set.run.report.counters();
        return counters.of(Space::Global) == counters.of(Space::Global, Op::Load)
                   ? ResultCheck::NothingStored
                   : ResultCheck::NotChecked;
    }
    return extent == Extent::Whole         ? ResultCheck::Same
           : extent == Extent::FirstBlocks ? ResultCheck::SameInFirstBlocks
                                           : ResultCheck::SameAtSmallerSize;
}

std::optional<ResultCheck> ResultChecker::compareSet(const Candidate& candidate,
                                                     const LaunchSet& set, bool whole,
                                                     const RunOptions& options) {
    if (set.run.failed())
        return ResultCheck::NotChecked;
    const std::uint64_t instructions = instructionsOf(set.run);
    const std::uint64_t trialLimit = options.exact ? kWholeCheckLimit : kTrialLimit;
    if (instructions <= (whole ? trialLimit : kQuickCheckLimit))
        return compare(candidate, set, Extent::Whole, options);
    // Host code decides the grids of its launches.
    if (set.source == LaunchSet::Source::HostCode)
        return ResultCheck::NotChecked;
    // An edit may suit only the size in effect, so a difference at another decides nothing.
    const std::optional<ResultCheck> check =
        candidate.movesWorkBetweenBlocks ? compare(candidate, set, Extent::SmallerSize, options)
                                               .value_or(ResultCheck::NotChecked)
                                         : compare(candidate, set, Extent::FirstBlocks, options);
    return check == ResultCheck::NotChecked && instructions <= kWholeCheckLimit
               ? compare(candidate, set, Extent::Whole, options)
               : check;
}

bool ResultChecker::holdsForOtherValues(const Candidate& candidate, const RunOptions& options) {
    const LaunchSet& advised = launches_.sets().front();
    if (candidate.changesLaunch || advised.run.outline.snippet)
        return true;
    // An edit that states its block is not meant for another.
    const bool anyBlock =
        candidate.premise.none() || !assumesAny(advised.run, {Assumption::Kind::Block});
    return compare(candidate, advised, Extent::OtherSizes, options) &&
           (!anyBlock || compare(candidate, advised, Extent::OtherBlock, options));
}

/// Both texts read the new layout, so they must touch the same addresses and store the same values.
bool ResultChecker::agreesWithItsEquivalent(const Candidate& candidate,
                                            const RunOptions& options) const {
    if (instructionsOf(subject_.run()) > kTrialLimit)
        return false;
    const auto computed = [&](const EditedText& text) {
        Scenario scenario = withHeaders(subject_.run().scenario, text.headers);
        scenario.text = withoutContents(text.input, Contents::FloatingPoint);
        if (subject_.runsAsWritten())
            scenario.overrides.settings.compiler = Compiler::Builtin;
        return simulateWithGuessesOf(subject_.run(), scenario, true, computing(options));
    };
    const Run wanted = computed(*candidate.equivalent);
    const Run found = computed(candidate.fix.edited);
    return !wanted.failed() && runsAsCleanly(found, wanted) &&
           found.resultDigests == wanted.resultDigests &&
           found.report.counters() == wanted.report.counters();
}

std::optional<std::string> ResultChecker::check(Candidate& candidate, const RunOptions& options) {
    Fix& fix = candidate.fix;
    const Premise& premise = candidate.premise;
    fix.condition = premise.condition;
    const std::string unproven = "we could not show that its results are the same";
    if (candidate.movesData) {
        const bool right = !candidate.equivalent || agreesWithItsEquivalent(candidate, options);
        return right ? std::nullopt : std::optional(unproven);
    }

    const WrittenCode& code = subject_.code();
    const std::vector<const Token*> edited = editedTokens(code, fix);
    const GivenLaunches::Kernels kernels =
        edited.empty() ? subject_.launchedKernels() : kernelsReaching(code, edited);
    fix.doubt = launches_.doubtAbout(premise, kernels);
    const auto unprovable = [&] { return !fix.doubt.empty() && fix.condition.empty(); };
    if (unprovable())
        return unproven;

    // What a compiler sees is the same after an edit of `//@` lines alone, so part is enough.
    const bool whole = premise.onTrial && fix.doubt.empty() && !edited.empty();
    for (const LaunchSet& set : launches_.sets()) {
        const bool advised = set.source == LaunchSet::Source::Advised;
        if (!advised && (candidate.changesLaunch || launches_.firstBreach(set, premise, kernels)))
            continue;
        const std::optional<ResultCheck> check = compareSet(candidate, set, whole, options);
        if (!check && !advised && premise.onTrial && !premise.needsResults) {
            fix.doubt = "Another launch that the file makes does not meet that.";
            break;
        }
        if (!check)
            return advised ? "it changes the results"
                           : "it changes the results of another launch that the file makes";
        if (advised)
            fix.check = *check;
        if (whole && !isProof(*check))
            fix.doubt = "The file's launches are too large to compare whole.";
    }
    const bool compared =
        fix.check != ResultCheck::NotChecked && fix.check != ResultCheck::NothingStored;
    if ((premise.needsResults && !compared) || unprovable())
        return unproven;
    if (!fix.edited.headers.empty() && fix.doubt.empty() &&
        !suitsEveryIncluder(subject_, candidate, edited)) {
        const std::string& header = fix.edited.headers[0].name;
        if (fix.condition.empty())
            fix.condition =
                fmt::format("no other file relies on the code of {} that changes", header);
        fix.doubt = fmt::format("Other files may include {}, and we cannot see them.", header);
    }
    if (holdsForOtherValues(candidate, options))
        return std::nullopt;
    if (premise.onTrial)
        return "it changes the results at other sizes than those that were assumed";
    // The original may race at those values, so this is no proof that the edit is wrong.
    fix.condition += (fix.condition.empty() ? "" : " and ") + assumedSizesOf(subject_.run());
    fix.doubt = "With other values in their place, its results differed.";
    return std::nullopt;
}

} // namespace warpscope::advice
