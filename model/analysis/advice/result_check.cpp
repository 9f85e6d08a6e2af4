#include "model/analysis/advice/result_check.h"

#include "model/source/directive_edits.h"

#include <algorithm>

namespace warpscope::advice {
namespace {

/// In warp instructions. Past the first limit, an edit that acts within a block is checked on a
/// corner of the grid. Past the second, any other edit stays unchecked.
constexpr std::uint64_t kQuickCheckLimit = 20'000'000;
constexpr std::uint64_t kWholeCheckLimit = 500'000'000;
constexpr std::uint64_t kCornerSide = 2;

bool actsWithinBlocks(FixKind kind) {
    return kind == FixKind::Padding || kind == FixKind::Swizzle || kind == FixKind::LocalToShared;
}

} // namespace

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
    if (firstBlocksOnly) {
        const Dim3& grid = baseline_.report.launches.front().shape.grid;
        text = withGrid(text, {std::min(grid.x, kCornerSide), std::min(grid.y, kCornerSide), 1});
    }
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
    std::uint64_t instructions = 0;
    for (const LaunchReport& launch : baseline_.report.launches)
        instructions += launch.warpInstructions;
    const bool corner = instructions > kQuickCheckLimit && actsWithinBlocks(candidate.fix.kind) &&
                        baseline_.report.launches.size() == 1;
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
