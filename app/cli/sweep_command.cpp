#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "model/base/ascii.h"
#include "model/report/what_if_output.h"
#include "model/tokens/words.h"

#include <algorithm>

namespace warpscope {
namespace {

constexpr std::size_t kMostSweptAxes = 2;

struct SweepRequest {
    std::vector<SweepAxis> axes;
    std::vector<Metric> metrics;
};

SweepRequest sweepRequestOf(const Invocation& invocation) {
    SweepRequest request;
    try {
        for (const std::string& axis : invocation.values("--over"))
            request.axes.push_back(parseAxis(axis));
        for (const std::string& name : invocation.values("--metric"))
            request.metrics.push_back(findMetric(name));
    } catch (const InputError& error) {
        throw UsageError(error.what());
    }
    if (request.axes.size() > kMostSweptAxes)
        throw UsageError("--over can be given once or twice");
    return request;
}

void checkChartName(const std::string& name, const ChartWriter& writeChart) {
    const std::string ending = lowercased(name.substr(std::min(name.rfind('.'), name.size())));
    if (!source::isOneOf(ending, {".svg", ".pdf", ".png"}))
        throw UsageError(
            "a chart's name must end in .svg, .pdf or .png; --csv and --json print the numbers");
    if (!writeChart)
        throw UsageError("charts need the program warpscope-qt; --csv prints the numbers");
}

int sweepAndReport(const Invocation& invocation, const ChartWriter& writeChart) {
    const SweepRequest request = sweepRequestOf(invocation);
    if (const std::optional<std::string> output = invocation.value("--output"))
        checkChartName(*output, writeChart);
    const Scenario& scenario = invocation.scenarios.front();
    Sweep sweep = planSweep(scenario, request.axes);
    runSweep(sweep, scenario, invocation.runOptions());

    const Diagnostics diagnostics = diagnosticsOf(sweep);
    printDiagnostics(diagnostics, scenario);
    if (hasErrors(diagnostics))
        return kExitBadInput;
    if (invocation.has("--output"))
        writeChart(sweep,
                   request.metrics.empty() ? sweep.suggestedMetric() : request.metrics.back(),
                   invocation);
    else if (invocation.has("--json"))
        printResult(sweepJsonText(sweep));
    else if (invocation.has("--csv"))
        printResult(sweepCsv(sweep));
    else
        printResult(sweepText(
            sweep, request.metrics.empty() ? usualColumns(sweep) : request.metrics, outputStyle()));
    return invocation.statusOf(sweep.summaries());
}

} // namespace

Command sweepCommand(const ChartWriter& writeChart) {
    return {.name = "sweep",
            .summary = "Run over a range of one or two parameters or settings",
            .options =
                {{"--over",
                  "NAME=VALUES",
                  "What to vary, once or twice: stride=1..32, n=0..64:8, n=32..4096:x2, "
                  "arch=sm_20,sm_90, arch=all, block=32x8,16x16, cache:a=ca,cg",
                  {},
                  true},
                 {"--metric", "NAME",
                  "What to plot or list, such as efficiency, l1.hit_rate, seconds or any counter"},
                 jsonOption(),
                 {"--csv", "", "Print a row of counters per point"},
                 {"-o,--output", "CHART", "Draw a chart as .svg, .pdf or .png"},
                 {"--chart", "KIND", "How to draw two axes", {"lines", "heat"}},
                 {"--size", "WxH", "The chart's size in pixels"},
                 {"--theme", "NAME", "The chart's colours", {"light", "dark", "greyscale"}},
                 {"--style", "NAME", "window (default), or paper", {"window", "paper"}},
                 exactOption(),
                 strictOption(),
                 threadsOption()},
            .exclusive = {"--json", "--csv", "--output"},
            .example =
                "warpscope sweep -e 'a[i * stride]' --over stride=1..32 --over arch=sm_20,sm_90",
            .run = [writeChart](const Invocation& invocation) {
                return sweepAndReport(invocation, writeChart);
            }};
}

} // namespace warpscope
