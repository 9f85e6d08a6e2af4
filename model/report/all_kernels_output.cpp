#include "model/report/all_kernels_output.h"

#include "model/base/characters.h"
#include "model/base/csv.h"
#include "model/base/wording.h"
#include "model/explain/certainty.h"
#include "model/explain/time_estimate.h"
#include "model/report/diagnostic_text.h"
#include "model/report/report_json.h"
#include "model/report/text_parts.h"
#include "model/tokens/words.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace warpscope {
namespace {

/// "tile.cuh:12", or "12" in the input.
std::string lineLabel(const std::string& file, int line) {
    return file.empty() ? std::to_string(line) : fmt::format("{}:{}", file, line);
}

std::string failureOf(const KernelResult& result) {
    const std::optional<Diagnostic> error = firstErrorIn(result.run.diagnostics);
    if (!error)
        return {};
    const std::string message = messageWithFlags(*error);
    return error->range.line == 0
               ? message
               : fmt::format("line {}: {}", lineLabel(error->file, error->range.line), message);
}

std::string launchLabel(const Report& report) {
    if (report.launches.size() != 1)
        return fmt::format("{} launches", report.launches.size());
    const LaunchShape& shape = report.launches[0].shape;
    return fmt::format("{}, {}", source::sidesOf(shape.grid, "×"),
                       source::sidesOf(shape.block, "×"));
}

std::vector<TextTable::Cell> rowOf(const KernelResult& result) {
    const std::string name = clipped(result.kernel, kQuotedAccessBytes);
    if (!result.summary)
        return {name, "", {"failed", Emphasis::Bad}, "", "", "", ""};
    const RunSummary& summary = *result.summary;
    const SiteReport* worst = result.worstAccess();
    const SourcePlace place = worst != nullptr ? worst->site.place() : SourcePlace();
    return {name,
            launchLabel(result.run.report),
            {formatFactor(result.cost()), result.cost() >= 2 ? Emphasis::Bad
                                          : worst != nullptr ? Emphasis::Caution
                                                             : Emphasis::Plain},
            summary.complete ? formatSeconds(summary.seconds) : "",
            worst != nullptr ? lineLabel(place.file, place.range.line) : "",
            worst != nullptr ? fmt::format("{} ({})", clipped(worst->site.text, kQuotedAccessBytes),
                                           formatFactor(worst->tally.cost()))
                             : "",
            {!summary.complete         ? "incomplete"
             : summary.assumed.empty() ? ""
                                       : "guessed",
             Emphasis::Caution}};
}

} // namespace

std::string allKernelsText(std::span<const KernelResult> results, const TextStyle& style) {
    TextTable table({{"Kernel"},
                     {"Grid, block"},
                     {"Cost", kFigures},
                     {"Time", kFigures},
                     {"Line", kFigures},
                     {"Most wasteful access"},
                     {""}});
    std::string remarks;
    bool sampled = false;
    for (const KernelResult& result : results) {
        table.addRow(rowOf(result));
        const std::string remark =
            result.summary ? std::string(source::trimmed(incompleteCaveat(result.run) + " " +
                                                         assumptionsCaveat(result.run)))
                           : failureOf(result);
        if (!remark.empty())
            remarks += style.wrapped(printable(fmt::format("{}: {}", result.kernel, remark)));
        sampled = sampled || (result.summary && result.summary->sampled);
    }
    const Gpu& gpu = *results.front().run.machine.gpu;
    return fmt::format("{} ({}) · {}, the costliest first\n\n", printable(gpu.name), gpu.arch,
                       counted(results.size(), "kernel")) +
           table.text(style, 0) + (remarks.empty() ? "" : "\n" + remarks) +
           footnote("A cost is a kernel's transactions over their ideal. --kernel NAME shows one "
                    "in full, with what it assumed. " +
                        caveatText(true, sampled, false),
                    style);
}

std::string allKernelsCsv(std::span<const KernelResult> results) {
    std::string text = "kernel,cost,requests,transactions,ideal_transactions,estimated_seconds,"
                       "file,line,access,access_cost,sampled,complete,assumes,error\n";
    for (const KernelResult& result : results) {
        text += csvCell(result.kernel);
        if (!result.summary) {
            text += ",,,,,,,,,,,0,," + csvCell(failureOf(result)) + "\n";
            continue;
        }
        const RunSummary& summary = *result.summary;
        const Demand demand = summary.counters.total().demand;
        text += fmt::format(",{:.4g},{},{},{},{}", result.cost(), demand.requests,
                            demand.transactions, demand.idealTransactions,
                            summary.complete ? fmt::format("{:.4g}", summary.seconds) : "");
        const SiteReport* worst = result.worstAccess();
        text += worst == nullptr
                    ? ",,,,"
                    : fmt::format(",{},{},{},{:.4g}", csvCell(worst->site.place().file),
                                  worst->site.place().range.line, csvCell(worst->site.text),
                                  worst->tally.cost());
        text += fmt::format(",{:d},{:d},{},\n", summary.sampled, summary.complete,
                            csvCell(summary.assumed));
    }
    return text;
}

std::string allKernelsJsonText(std::span<const KernelResult> results) {
    nlohmann::ordered_json kernels = nlohmann::ordered_json::array();
    for (const KernelResult& result : results) {
        nlohmann::ordered_json entry{
            {"kernel", result.kernel}, {"failed", !result.summary}, {"cost", nullptr}};
        if (result.summary)
            entry["cost"] = result.cost();
        entry.update(reportJson(result.run));
        entry.erase("format");
        kernels.push_back(std::move(entry));
    }
    return jsonText({{"format", kJsonFormat}, {"kernels", std::move(kernels)}});
}

} // namespace warpscope
