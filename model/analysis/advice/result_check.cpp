#include "model/analysis/advice/result_check.h"

#include "model/source/directive_edits.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope::advice {
namespace {

/// In warp instructions. Past the first limit, an edit that acts within a block is checked on a
/// corner of the grid. Past the second, any other edit stays unchecked.
constexpr std::uint64_t kQuickCheckLimit = 3'000'000;
constexpr std::uint64_t kWholeCheckLimit = 200'000'000;
constexpr std::uint64_t kCornerSide = 2;

bool actsWithinBlocks(FixKind kind) {
    return kind == FixKind::Padding || kind == FixKind::Swizzle || kind == FixKind::LocalToShared;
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
        const Dim3& grid = launches[std::min(launch, launches.size() - 1)].shape.grid;
        return Dim3{std::min(grid.x, kCornerSide), std::min(grid.y, kCornerSide), 1};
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

Run ResultChecker::compute(std::string text, bool firstBlocksOnly,
                           const RunOptions& options) const {
    if (firstBlocksOnly)
        text = withFirstBlocks(text, baseline_);
    Scenario scenario = baseline_.scenario;
    scenario.text = madeUp_ ? withoutContents(text, *madeUp_) : std::move(text);
    RunOptions computing = options;
    computing.computeResults = true;
    return simulate(scenario, computing);
}

std::optional<ResultCheck> ResultChecker::check(const Candidate& candidate,
                                                const RunOptions& options) {
    const auto unproven = [&](ResultCheck check) {
        return candidate.speculative ? std::nullopt : std::optional(check);
    };
    const std::uint64_t instructions = instructionsOf(baseline_);
    const bool corner = instructions > kQuickCheckLimit && actsWithinBlocks(candidate.fix.kind);
    if (!corner && instructions > kWholeCheckLimit)
        return unproven(ResultCheck::NotChecked);

    std::call_once(inputsChosen_, [&] { chooseInputs(options); });
    Original& original = corner ? firstBlocks_ : whole_;
    std::call_once(original.once,
                   [&] { original.run = compute(baseline_.scenario.text, corner, options); });
    if (original.run.failed())
        return unproven(ResultCheck::NotChecked);
    if (original.run.resultDigests.empty())
        return unproven(corner ? ResultCheck::NotChecked : ResultCheck::NothingStored);
    const Run edited = compute(candidate.fix.text, corner, options);
    if (edited.failed() || edited.resultDigests != original.run.resultDigests)
        return std::nullopt;
    return corner ? ResultCheck::SameInFirstBlocks : ResultCheck::Same;
}

} // namespace warpscope::advice
