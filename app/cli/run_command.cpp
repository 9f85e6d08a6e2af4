#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "model/analysis/report_csv.h"
#include "model/analysis/report_json.h"
#include "model/analysis/report_text.h"

namespace warpscope {
namespace {

int runAndReport(const Invocation& invocation) {
    const bool forPeople = !invocation.has("--json") && !invocation.has("--csv");
    RunOptions options = invocation.runOptions();
    options.record = forPeople; // The worst access is explained from one of its requests.
    const Run run = simulate(invocation.scenarios.front(), options);

    const int status = printDiagnostics(run);
    if (invocation.has("--json"))
        printResult(reportJsonText(run));
    else if (!run.failed())
        printResult(forPeople ? reportText(run, outputStyle()) : reportCsv(run.report));
    return status;
}

} // namespace

Command runCommand() {
    return {.name = "run",
            .summary = "Count the memory traffic of each access, the worst first",
            .options = {jsonOption(),
                        {"--csv", "", "Print a row of counters per access"},
                        exactOption(),
                        threadsOption()},
            .exclusive = {"--json", "--csv"},
            .example = "warpscope run -e 'a[2 * i]' --arch k40",
            .run = runAndReport};
}

} // namespace warpscope
