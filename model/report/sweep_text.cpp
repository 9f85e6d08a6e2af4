#include "model/base/paths.h"
#include "model/report/text_parts.h"
#include "model/report/what_if_output.h"
#include "model/tokens/lexer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace warpscope {
namespace {

constexpr std::size_t kSweepColumns = 6;

} // namespace

std::vector<Metric> usualColumns(const Sweep& sweep) {
    std::vector<Metric> columns;
    for (const char* name : {"transactions_per_request", "efficiency", "l1.hit_rate",
                             "l2.read.bytes", "dram.read.bytes", "shared.wavefronts", "cost"}) {
        Metric metric = findMetric(name);
        if (columns.size() + 1 < kSweepColumns && sweep.has(metric))
            columns.push_back(std::move(metric));
    }
    columns.push_back(findMetric("seconds"));
    return columns;
}

std::string sweepText(const Sweep& sweep, const std::vector<Metric>& columns,
                      const TextStyle& style) {
    std::vector<TextTable::Column> headings;
    headings.reserve(sweep.axes.size() + columns.size());
    for (const SweepAxis& axis : sweep.axes)
        headings.push_back({axis.name, axis.numeric() ? kFigures : TextTable::Align::Left});
    for (const Metric& metric : columns)
        headings.push_back({metric.name, kFigures});
    TextTable table(std::move(headings));
    for (const SweepPoint& point : sweep.points) {
        std::vector<TextTable::Cell> cells;
        for (std::size_t axis = 0; axis < sweep.axes.size(); ++axis)
            cells.emplace_back(sweep.axes[axis].name == "arch"
                                   ? labelOf(sweep.axes[axis], point.values[axis])
                                   : point.values[axis]);
        for (const Metric& metric : columns)
            cells.emplace_back(point.summary ? formatMetric(metric, metric.of(*point.summary))
                                             : "failed");
        table.addRow(std::move(cells));
    }
    return table.text(style, 0) + footnote(caveatsOf(sweep, columns), style);
}

std::string describeSweep(const Sweep& sweep, const Scenario& scenario) {
    const Preamble preamble = readPreamble(scenario);
    const std::string code = source::spell(source::tokenize(scenario.text));
    const bool quotable = !code.empty() && code.size() <= kQuotedAccessBytes;
    std::vector<std::string> parts{quotable                 ? code
                                   : preamble.title.empty() ? withoutFolders(scenario.name)
                                                            : preamble.title};
    Settings settings = preamble.settings;
    if (!preamble.trace) // A trace brings its own GPU.
        settings.arch = settings.arch.value_or("sm_90");
    for (const auto& setting : listSettings(settings)) {
        const SweepAxis fixed{setting.first, {}};
        if (std::none_of(sweep.axes.begin(), sweep.axes.end(),
                         [&](const SweepAxis& axis) { return axis.name == fixed.name; }))
            parts.push_back(labelOf(fixed, setting.second));
    }
    return fmt::format("{}", fmt::join(parts, " · "));
}

std::string caveatsOf(const Sweep& sweep, const std::vector<Metric>& shown) {
    bool estimated = false;
    bool transactions = false;
    for (const Metric& metric : shown) {
        estimated = estimated || metric.unit == Metric::Unit::Seconds ||
                    metric.unit == Metric::Unit::BytesPerSecond;
        transactions = transactions || metric.name.find("transactions") != std::string::npos;
    }
    return certaintyText(sweep.summaries()) +
           caveatText(estimated, sweep.sampled(),
                      transactions && sweep.variesGpu() && sweep.has(findMetric("efficiency")));
}

} // namespace warpscope
