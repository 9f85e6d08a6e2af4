#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "model/report/what_if_output.h"
#include "model/whatif/alike_runs.h"

#include <algorithm>

namespace warpscope {
namespace {

int compareGenerations(const Invocation& invocation) {
    const Scenario& scenario = invocation.scenarios.front();
    Sweep sweep = planSweep(scenario, {everyGpu()});
    runSweep(sweep, scenario, invocation.runOptions());
    const Diagnostics diagnostics = diagnosticsOf(sweep);
    printDiagnostics(diagnostics, scenario);
    if (hasErrors(diagnostics))
        return kExitBadInput;
    printResult(invocation.has("--json") ? sweepJsonText(sweep)
                                         : sweepText(sweep, usualColumns(sweep), outputStyle()));
    return invocation.statusOf(sweep.summaries());
}

int compareInputs(const Invocation& invocation) {
    if (invocation.scenarios.size() == 1 && !invocation.has("--vs"))
        return compareGenerations(invocation);
    Scenario changed = invocation.scenarios.back();
    for (const std::string& settings : invocation.values("--vs"))
        changed.overrides = withSettings(changed.overrides, settings);

    const std::array<Run, 2> runs =
        simulateAlike(invocation.scenarios.front(), changed, invocation.runOptions());
    const Run& before = runs[0];
    const Run& after = runs[1];
    if (printDiagnostics(before) != kExitDone)
        return kExitBadInput;
    Diagnostics fresh = after.diagnostics;
    std::erase_if(fresh, [&](const Diagnostic& one) {
        return invocation.scenarios.size() == 1 &&
               std::any_of(before.diagnostics.begin(), before.diagnostics.end(),
                           [&](const Diagnostic& seen) { return seen.message == one.message; });
    });
    printDiagnostics(fresh, changed);
    if (after.failed())
        return kExitBadInput;

    const Comparison comparison = compareRuns(before, after);
    printResult(invocation.has("--json") ? comparisonJsonText(comparison, before, after)
                                         : comparisonText(comparison, outputStyle()));
    return invocation.statusOf({&comparison.before, &comparison.after});
}

} // namespace

Command compareCommand() {
    return {.name = "compare",
            .summary = "Set two inputs or settings side by side, or one input on every GPU",
            .maxInputs = 2,
            .options = {{"--vs", "SETTINGS", "What differs on the second side, as flags in quotes"},
                        jsonOption(),
                        exactOption(),
                        strictOption(),
                        threadsOption()},
            .example = "warpscope compare transpose.cu --vs \"-D PAD=1\"",
            .run = compareInputs};
}

} // namespace warpscope
