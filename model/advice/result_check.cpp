#include "model/advice/result_check.h"

#include "model/scenario/directive_edits.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope::advice {
namespace {

/// In warp instructions. Past the first limit, an edit is checked on a corner of the grid if it
/// acts within a block, or else at a smaller size if there is one. Past the second, nothing is
/// computed.
constexpr std::uint64_t kQuickCheckLimit = 3'000'000;
constexpr std::uint64_t kWholeCheckLimit = 200'000'000;
/// Blocks that are longer than this together get smaller sizes too.
constexpr std::uint64_t kFirstBlocksLimit = 750'000;
constexpr std::uint64_t kCornerSide = 2;
/// A parameter from this value on is taken for a size, and not for a tile or a switch.
constexpr std::int64_t kLeastSize = 128;

bool actsWithinBlocks(FixKind kind) {
    return kind == FixKind::Padding || kind == FixKind::Swizzle || kind == FixKind::LocalToShared ||
           kind == FixKind::StagedTranspose || kind == FixKind::SharedTiles;
}

std::uint64_t instructionsOf(const Run& run) {
    std::uint64_t instructions = 0;
    for (const LaunchReport& launch : run.report.launches)
        instructions += launch.warpInstructions;
    return instructions;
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

} // namespace

bool ResultChecker::isSlowFor(FixKind kind) const {
    return !actsWithinBlocks(kind) && instructionsOf(baseline_) > kQuickCheckLimit;
}

std::size_t warningCount(const Run& run) {
    return std::count_if(run.diagnostics.begin(), run.diagnostics.end(),
                         [](const Diagnostic& one) { return one.severity == Severity::Warning; });
}

/// Contents such as `i % 5` could hide a mix-up, so they give way to distinct values, unless an
/// address or a branch depends on them. The run then warns.
void ResultChecker::chooseInputs(const RunOptions& options) {
    for (const Contents contents : {Contents::All, Contents::FloatingPoint}) {
        Scenario scenario = baseline_.scenario;
        scenario.text = withoutContents(scenario.text, contents);
        if (scenario.text == baseline_.scenario.text)
            return;
        if (const Run run = simulate(scenario, options);
            !run.failed() && warningCount(run) <= warningCount(baseline_)) {
            madeUp_ = contents;
            return;
        }
    }
}

/// Halves the sizes for as long as the original still runs cleanly and has more instructions than
/// wanted.
ResultChecker::Sizes ResultChecker::smallerSizesFor(Scenario scenario, std::uint64_t instructions,
                                                    std::uint64_t wanted,
                                                    const RunOptions& options) const {
    std::vector<Parameter> sizes = baseline_.outline.parameters;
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
        if (run.failed() || warningCount(run) > warningCount(baseline_) ||
            instructionsOf(run) >= instructions) {
            largest.value = 0;
            continue;
        }
        scenario = std::move(halved);
        instructions = instructionsOf(run);
    }
    return instructions <= kWholeCheckLimit ? scenario.overrides.defines : Sizes{};
}

void ResultChecker::computeOriginal(Extent extent, const RunOptions& options) {
    Original& original = originals_[static_cast<int>(extent)];
    Scenario scenario = baseline_.scenario;
    if (extent == Extent::SmallerSize) {
        original.sizes =
            smallerSizesFor(scenario, instructionsOf(baseline_), kQuickCheckLimit, options);
        if (original.sizes.empty())
            return;
    } else if (extent == Extent::FirstBlocks) {
        scenario.text = withFirstBlocks(scenario.text, baseline_);
        original.sizes = smallerSizesFor(scenario, instructionsOf(simulate(scenario, options)),
                                         kFirstBlocksLimit, options);
    }
    original.run = compute(baseline_.scenario.text, extent, options);
}

Run ResultChecker::compute(std::string text, Extent extent, const RunOptions& options) const {
    if (extent == Extent::FirstBlocks)
        text = withFirstBlocks(text, baseline_);
    Scenario scenario = baseline_.scenario;
    scenario.text = madeUp_ ? withoutContents(text, *madeUp_) : std::move(text);
    scenario.overrides.defines = originals_[static_cast<int>(extent)].sizes;
    RunOptions computing = options;
    computing.computeResults = true;
    return simulate(scenario, computing);
}

std::optional<ResultCheck> ResultChecker::compare(const Fix& fix, Extent extent,
                                                  const RunOptions& options) {
    Original& original = originals_[static_cast<int>(extent)];
    std::call_once(original.once, [&] { computeOriginal(extent, options); });
    if (!original.run || original.run->failed())
        return ResultCheck::NotChecked;
    if (original.run->resultDigests.empty()) {
        const Counters counters = baseline_.report.counters();
        return counters.of(Space::Global) == counters.of(Space::Global, Op::Load)
                   ? ResultCheck::NothingStored
                   : ResultCheck::NotChecked;
    }
    const Run edited = compute(fix.text, extent, options);
    if (edited.failed() || edited.resultDigests != original.run->resultDigests)
        return std::nullopt;
    constexpr std::array kVerdicts{ResultCheck::Same, ResultCheck::SameInFirstBlocks,
                                   ResultCheck::SameAtSmallerSize};
    return kVerdicts[static_cast<int>(extent)];
}

std::optional<ResultCheck> ResultChecker::check(const Candidate& candidate,
                                                const RunOptions& options) {
    std::call_once(inputsChosen_, [&] { chooseInputs(options); });
    const Fix& fix = candidate.fix;
    const std::uint64_t instructions = instructionsOf(baseline_);
    std::optional<ResultCheck> check = ResultCheck::NotChecked;
    if (isSlowFor(fix.kind)) {

        // An edit may suit only the size in effect, so a difference here decides nothing.
        check = compare(fix, Extent::SmallerSize, options).value_or(ResultCheck::NotChecked);
    } else if (instructions > kQuickCheckLimit) {
        check = compare(fix, Extent::FirstBlocks, options);
    }
    if (check == ResultCheck::NotChecked && instructions <= kWholeCheckLimit)
        check = compare(fix, Extent::Whole, options);
    const bool unproven = check == ResultCheck::NotChecked || check == ResultCheck::NothingStored;
    return unproven && candidate.speculative ? std::nullopt : check;
}

} // namespace warpscope::advice
