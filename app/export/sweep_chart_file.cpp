#include "app/export/sweep_chart_file.h"

#include "app/cli/console.h"
#include "app/export/export_flags.h"
#include "model/base/paths.h"
#include "views/charts/sweep_chart.h"
#include "views/export/exporter.h"
#include "views/export/offscreen_application.h"

namespace warpscope {

void writeSweepChart(const Sweep& sweep, const Metric& metric, const Invocation& invocation) {
    const std::string name = invocation.value("--output").value_or("");
    const std::filesystem::path output = pathFromUtf8(name);
    const ExportOptions options = readPictureFlags(invocation, output).options;
    const std::optional<std::string> chosen = invocation.value("--chart");
    const SweepStyle style = !chosen             ? usualStyle(sweep.axes)
                             : chosen == "lines" ? SweepStyle::Lines
                                                 : SweepStyle::HeatMap;

    const OffscreenApplication application;
    exportDrawing(*drawingOfSweep(sweep, metric, style, invocation.scenarios.front()), output,
                  options, invocation.control);
    printRemark("Wrote " + name);
}

} // namespace warpscope
