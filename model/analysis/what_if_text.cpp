#include "model/analysis/what_if_output.h"

#include "model/analysis/report_text.h"
#include "model/base/csv_cell.h"
#include "model/base/text_decoding.h"
#include "model/base/wording.h"
#include "model/simulation/counter_names.h"
#include "model/source/lexer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace warpscope {
namespace {

constexpr std::size_t kListedFindings = 12;
constexpr std::size_t kListedAccessChanges = 40;
constexpr std::size_t kQuotedAccessBytes = 44;
constexpr std::size_t kQuotedDiffBytes = 200;
constexpr std::size_t kSweepColumns = 6;
constexpr TextTable::Align kFigures = TextTable::Align::Right;

std::string metricChangesText(const std::vector<MetricChange>& changes, const TextStyle& style,
                              std::size_t indent) {
    TextTable table({{""}, {"before", kFigures}, {"after", kFigures}, {"change", kFigures}});
    for (const MetricChange& change : changes) {
        table.addRow({change.metric->label,
                      formatMetric(*change.metric, change.before),
                      formatMetric(*change.metric, change.after),
                      {change.difference(), change.improved() ? Emphasis::Good : Emphasis::Bad}});
    }
    return table.text(style, indent);
}

std::string accessChangesText(const std::vector<AccessChange>& changes, const TextStyle& style) {
    TextTable table({{"line", kFigures},
                     {"access"},
                     {"transactions before", kFigures},
                     {"after", kFigures},
                     {"change", kFigures}});
    const auto cell = [](const std::optional<PlacedAccess>& access) {
        return access ? fmt::format("{} ({})", formatCount(access->tally.demand.transactions),
                                    formatFactor(access->tally.cost()))
                      : "–";
    };
    const bool crowded = changes.size() > kListedAccessChanges;
    std::size_t listed = 0;
    for (const AccessChange& change : changes) {
        const MetricChange transactions = change.transactions();
        if ((crowded && !transactions.changed()) || ++listed > kListedAccessChanges)
            continue;
        const Site& site = change.latest().site;
        table.addRow({site.range.line > 0 ? std::to_string(site.range.line) : "",
                      fmt::format("{} {}", nameOf(site.op), clipped(site.text, kQuotedAccessBytes)),
                      cell(change.before),
                      cell(change.after),
                      {transactions.difference(),
                       transactions.improved() ? Emphasis::Good : Emphasis::Bad}});
    }
    const std::size_t left = changes.size() - std::min(listed, kListedAccessChanges);
    return table.text(style) +
           (left > 0 ? fmt::format("  and {} more, which --json lists\n", left) : "");
}

std::string caveatText(bool estimated, bool sampled, bool unitsDiffer) {
    std::vector<const char*> notes;
    if (unitsDiffer)
        notes.push_back("A transaction is not the same size on these GPUs: compare the bytes.");
    if (estimated)
        notes.push_back("Times are estimates from the busiest unit.");
    if (sampled)
        notes.push_back("Large launches were sampled, so their counters are estimates.");
    return fmt::format("{}", fmt::join(notes, " "));
}

std::string footnote(const std::string& notes, const TextStyle& style) {
    return notes.empty() ? "" : "\n" + style.wrapped(notes);
}

std::string findingText(const Finding& finding, const TextStyle& style) {
    const Site& site = finding.site;
    std::string text = fmt::format(
        "\n{}{} {}  {}\n", site.range.line > 0 ? fmt::format("line {}: ", site.range.line) : "",
        nameOf(site.op),
        style.emphasised(printable(clipped(site.text, 2 * kQuotedAccessBytes)), Emphasis::Strong),
        style.emphasised(formatFactor(finding.cost()) + " the ideal", Emphasis::Bad));
    std::vector<std::size_t> numbers = finding.fixes;
    for (std::size_t& number : numbers)
        ++number;
    const std::string see = fmt::format(" See fix {}.", fmt::join(numbers, ", "));
    text += style.wrapped(finding.problem + (numbers.empty() ? "" : see), 2);
    return finding.remark.empty() ? text : text + style.wrapped(finding.remark, 2);
}

std::string fixText(const Fix& fix, std::size_t number, const TextStyle& style) {
    std::string text = fmt::format(
        "\n{}{}\n",
        style.emphasised(printable(fmt::format("Fix {}: {}", number, fix.title)), Emphasis::Strong),
        fix.applicable() ? "" : style.emphasised(" (not applied by -o)", Emphasis::Caution));
    text += style.wrapped(fix.explanation, 2) + metricChangesText(fix.effects(), style, 4);
    text += style.wrapped(fix.price() + " " + fix.assurance(), 2);
    constexpr std::array kEmphases{Emphasis::Faint, Emphasis::Faint, Emphasis::Bad, Emphasis::Good};
    for (const DiffLine& line : fix.diff) {
        text += fmt::format(
            "    {}\n",
            style.emphasised(markOf(line.kind) + printable(clipped(line.text, kQuotedDiffBytes)),
                             kEmphases[static_cast<int>(line.kind)]));
    }
    return text;
}

} // namespace

std::string comparisonText(const Comparison& comparison, const TextStyle& style) {
    std::string text =
        comparison.differences.empty()
            ? "Both sides have the same code and settings.\n"
            : fmt::format("Before: {}\nAfter:  {}\n", printable(comparison.beforeLabel()),
                          printable(comparison.afterLabel()));
    text += style.emphasised(comparison.verdict(), Emphasis::Strong) + "\n\n";
    text += metricChangesText(comparison.metrics, style, 2) + "\n" +
            accessChangesText(comparison.accesses, style);
    return text + footnote("In brackets: the cost over the ideal. " + caveatsOf(comparison), style);
}

std::string caveatsOf(const Comparison& comparison) {
    const RunSummary& before = comparison.before;
    const RunSummary& after = comparison.after;
    const std::string bottleneck =
        before.bottleneck == after.bottleneck
            ? fmt::format("The bottleneck is {} in both. ", after.bottleneck)
            : fmt::format("The bottleneck moves from {} to {}. ", before.bottleneck,
                          after.bottleneck);
    return bottleneck + caveatText(true, before.sampled || after.sampled, comparison.unitsDiffer);
}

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
                                   : preamble.title.empty() ? scenario.name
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
    return caveatText(estimated, sweep.sampled(),
                      transactions && sweep.variesGpu() && sweep.has(findMetric("efficiency")));
}

std::string sweepCsv(const Sweep& sweep) {
    std::set<std::string> counters;
    for (const SweepPoint& point : sweep.points) {
        for (const auto& [name, count] :
             namedCounters(point.summary ? point.summary->counters : Counters()))
            counters.insert(name);
    }
    std::string csv;
    for (const SweepAxis& axis : sweep.axes)
        csv += csvCell(axis.name) + ",";
    for (const std::string& name : counters)
        csv += name + ",";
    for (const Metric& metric : metrics())
        csv += metric.name + ",";
    csv += "sampled,error\n";
    for (const SweepPoint& point : sweep.points) {
        for (std::size_t axis = 0; axis < sweep.axes.size(); ++axis)
            csv += (sweep.axes[axis].numeric() ? point.values[axis] : csvCell(point.values[axis])) +
                   ",";
        if (!point.summary) {
            csv += std::string(counters.size() + metrics().size() + 1, ',') +
                   csvCell(point.failure()) + "\n";
            continue;
        }
        std::map<std::string, std::uint64_t> counts = namedCounters(point.summary->counters);
        for (const std::string& name : counters)
            csv += fmt::format("{},", counts[name]);
        for (const Metric& metric : metrics()) {
            const std::optional<double> value = metric.of(*point.summary);
            csv += value ? fmt::format("{:.12g},", *value) : ",";
        }
        csv += fmt::format("{},\n", point.summary->sampled);
    }
    return csv;
}

std::string adviceText(const Advice& advice, const TextStyle& style) {
    std::string text = fmt::format("{}\n{}\n", printable(describeMachine(advice.baseline)),
                                   style.emphasised(advice.headline(), Emphasis::Strong));
    for (std::size_t index = 0; index < std::min(advice.findings.size(), kListedFindings); ++index)
        text += findingText(advice.findings[index], style);
    if (advice.findings.size() > kListedFindings)
        text += fmt::format("\nand {} more, which --json lists\n",
                            advice.findings.size() - kListedFindings);
    for (std::size_t index = 0; index < advice.fixes.size(); ++index)
        text += fixText(advice.fixes[index], index + 1, style);
    return advice.fixes.empty()
               ? text
               : text + footnote(caveatText(true, advice.baseline.report.sampled(), false), style);
}

} // namespace warpscope
