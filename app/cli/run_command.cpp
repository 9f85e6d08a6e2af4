#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/platform/profile_file.h"
#include "model/base/diagnostic_codes.h"
#include "model/explain/missing_tool.h"
#include "model/explain/profile_comparison.h"
#include "model/explain/profile_settings.h"
#include "model/report/all_kernels_output.h"
#include "model/report/report_csv.h"
#include "model/report/report_json.h"
#include "model/report/report_text.h"
#include "model/whatif/assumption_trials.h"

namespace warpscope {
namespace {

/// A kernel that fails makes the answer incomplete, unless none is left.
int reportAllKernels(const Invocation& invocation) {
    for (const char* option : {"--kernel", "--measured"})
        if (invocation.has(option))
            throw UsageError(std::string("--all-kernels excludes ") + option);
    const std::vector<KernelResult> results =
        runAllKernels(invocation.scenarios.front(), invocation.runOptions());
    std::vector<const RunSummary*> summaries;
    for (const KernelResult& result : results)
        if (result.summary)
            summaries.push_back(&*result.summary);
    if (summaries.empty())
        printDiagnostics(results.front().run);
    if (invocation.has("--json"))
        printResult(allKernelsJsonText(results));
    else if (!summaries.empty() || results.size() > 1)
        printResult(invocation.has("--csv") ? allKernelsCsv(results)
                                            : allKernelsText(results, outputStyle()));
    if (summaries.size() == results.size())
        return invocation.statusOf(summaries);
    return summaries.empty() ? kExitBadInput : kExitIncomplete;
}

int runAndReport(const Invocation& invocation) {
    if (invocation.has("--all-kernels"))
        return reportAllKernels(invocation);
    const bool forPeople = !invocation.has("--json") && !invocation.has("--csv");
    RunOptions options = invocation.runOptions();
    // The worst access is explained from one of its requests, if it has one near the start.
    options.record = forPeople;
    options.recordSectors = 600'000;
    options.recordsExamplesOnly = true;
    const auto simulate = [&](const Scenario& scenario) {
        return simulateAndWeigh(scenario, options);
    };
    std::optional<InputFile> measured;
    if (const auto path = invocation.value("--measured"))
        measured = openProfile(pathFromUtf8(*path), invocation.control);
    Run run = measured ? simulateAsProfiled(invocation.scenarios.front(), *measured, simulate)
                       : simulate(invocation.scenarios.front());

    std::optional<ProfileComparison> profile;
    if (measured && !run.failed()) {
        profile = compareWithProfile(run, *measured);
        for (const Diagnostic& diagnostic : profile->diagnostics)
            run.diagnostics.push_back(diagnostic);
    }

    if (const auto missing = forPeople ? missingToolOf(run) : std::nullopt)
        run.diagnostics.push_back(
            noteOf(codes::kFrontEnd, {}, missing->consequence + " " + missing->howToGet));

    const int status = printDiagnostics(run);
    if (invocation.has("--json"))
        printResult(reportJsonText(run, profile ? &*profile : nullptr));
    else if (status == kExitDone && !forPeople)
        printResult(profile ? profileComparisonCsv(*profile) : reportCsv(run));
    else if (status == kExitDone)
        printResult(reportText(run, outputStyle()) +
                    (profile ? profileComparisonText(*profile, outputStyle()) : ""));
    return invocation.statusOf(run);
}

} // namespace

Command runCommand() {
    return {
        .name = "run",
        .summary = "Count the memory traffic of each access, the worst first",
        .options = {jsonOption(),
                    {"--csv", "", "Print a row of counters per access"},
                    {"--all-kernels", "", "Run each kernel of the file, and list the worst first"},
                    exactOption(),
                    strictOption(),
                    threadsOption(),
                    {"--measured", "FILE",
                     "Put figures from Nsight Compute or nvprof beside ours"}},
        .exclusive = {"--json", "--csv"},
        .example = "warpscope run -e 'a[2 * i]' --arch k40",
        .run = runAndReport};
}

} // namespace warpscope
