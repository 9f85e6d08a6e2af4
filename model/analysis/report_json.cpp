#include "model/analysis/report_json.h"

#include "model/analysis/profile_comparison.h"
#include "model/analysis/time_estimate.h"
#include "model/simulation/counter_names.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace warpscope {
namespace {

using ReportJson = nlohmann::ordered_json;

ReportJson dim3Json(const Dim3& dim) {
    return {dim.x, dim.y, dim.z};
}

/// A count prints as 65536, and a rate as 100.0.
ReportJson metricJson(std::string_view name, double value) {
    const auto has = [&](std::string_view part) { return name.find(part) != name.npos; };
    const bool isRate = has("efficiency") || has("rate") || has("per_") || has("pct") ||
                        has("ratio") || has("overhead");
    if (isRate || value < 0 || value > 0x1p63 || value != std::floor(value))
        return value;
    return static_cast<std::uint64_t>(value);
}

ReportJson siteJson(const SiteReport& report, const std::vector<ArrayInfo>& arrays) {
    const Site& site = report.site;
    ReportJson json{{"line", site.range.line}, {"column", site.range.column},
                    {"text", site.text},       {"space", nameOf(site.space)},
                    {"op", nameOf(site.op)},   {"bytes", site.bytes}};
    if (site.array >= 0 && site.array < std::ssize(arrays))
        json["array"] = arrays[site.array].name;
    if (site.cacheOp != CacheOp::Default)
        json["cache"] = nameOf(site.cacheOp);
    if (site.ptxLine != 0)
        json["ptx_line"] = site.ptxLine;
    json["cost"] = report.tally.cost();
    Counters counters;
    counters.of(site.space, site.op) = report.tally;
    json["counters"] = countersJson(counters);
    return json;
}

ReportJson launchJson(const Run& run, const LaunchReport& launch) {
    const TimeEstimate estimate = estimateTime(run.machine, launch);
    ReportJson json{{"kernel", launch.kernel},
                    {"grid", dim3Json(launch.shape.grid)},
                    {"block", dim3Json(launch.shape.block)},
                    {"blocks_per_sm", launch.occupancy.blocksPerSm},
                    {"l1_bytes", launch.occupancy.l1Bytes},
                    {"counters", countersJson(launch.counters())},
                    {"estimated_seconds", estimate.seconds},
                    {"bottleneck", nameOf(estimate.bottleneck)}};
    if (launch.sampling)
        json["sampling"] = {{"fraction_run", launch.sampling->fractionRun},
                            {"relative_error", launch.sampling->relativeError}};
    ReportJson sites = ReportJson::array();
    for (const SiteReport& site : launch.sites)
        sites.push_back(siteJson(site, run.report.arrays));
    json["sites"] = std::move(sites);
    return json;
}

ReportJson arraysJson(const std::vector<ArrayInfo>& arrays) {
    ReportJson json = ReportJson::array();
    for (const ArrayInfo& array : arrays)
        json.push_back({{"name", array.name},
                        {"space", array.inRegisters ? "registers" : nameOf(array.space)},
                        {"base", array.base},
                        {"bytes", array.bytes},
                        {"type", array.elementType},
                        {"assumed", array.assumed}});
    return json;
}

ReportJson profileJson(const ProfileComparison& profile) {
    ReportJson json = ReportJson::array();
    for (const ProfiledLaunch& launch : profile.launches) {
        ReportJson metrics = ReportJson::object();
        for (const ProfiledMetric& metric : launch.metrics)
            metrics[metric.name] = {{"measured", metric.measured},
                                    {"simulated", metric.simulated},
                                    {"unit", metric.unit}};
        json.push_back({{"launch", launch.launch},
                        {"kernel", launch.kernel},
                        {"profiler", profile.profiler},
                        {"metrics", std::move(metrics)}});
    }
    return json;
}

} // namespace

ReportJson settingsJson(const Run& run) {
    const Machine& machine = run.machine;
    if (!machine.gpu)
        return ReportJson::object();
    const auto& launches = run.report.launches;
    return {{"arch", machine.gpu->arch},
            {"gpu", machine.gpu->name},
            {"dlcm", nameOf(machine.dlcm)},
            {"bank_mode", machine.bankBytes},
            {"l1_bytes", launches.empty() ? std::uint64_t{1024} * machine.l1Kb.value_or(0)
                                          : launches.front().occupancy.l1Bytes},
            {"compiler", run.fromTrace ? "trace" : nameOf(run.outline.compiler)},
            {"scheduler", nameOf(machine.scheduler)}};
}

ReportJson countersJson(const Counters& counters) {
    return namedCounters(counters);
}

ReportJson diagnosticsJson(const Diagnostics& diagnostics) {
    ReportJson json = ReportJson::array();
    for (const Diagnostic& diagnostic : diagnostics) {
        ReportJson entry{{"severity", nameOf(diagnostic.severity)},
                         {"line", diagnostic.range.line},
                         {"column", diagnostic.range.column},
                         {"message", diagnostic.message}};
        if (!diagnostic.file.empty())
            entry["file"] = diagnostic.file;
        if (diagnostic.count > 1)
            entry["count"] = diagnostic.count;
        json.push_back(std::move(entry));
    }
    return json;
}

ReportJson reportJson(const Run& run) {
    ReportJson profiler = ReportJson::object();
    if (run.machine.gpu) {
        for (const auto& [name, value] : profilerMetrics(run.machine, run.report))
            profiler[name] = metricJson(name, value);
    }
    ReportJson launches = ReportJson::array();
    for (const LaunchReport& launch : run.report.launches)
        launches.push_back(launchJson(run, launch));
    ReportJson parameters = ReportJson::object();
    for (const Parameter& parameter : run.outline.parameters)
        parameters[parameter.name] = parameter.value;

    ReportJson json{{"format", kJsonFormat},
                    {"settings", settingsJson(run)},
                    {"sampled", run.report.sampled()},
                    {"counters", countersJson(run.report.counters())}};
    json["profiler"] = std::move(profiler);
    json["launches"] = std::move(launches);
    json["arrays"] = arraysJson(run.report.arrays);
    json["parameters"] = std::move(parameters);
    json["diagnostics"] = diagnosticsJson(run.diagnostics);
    return json;
}

std::string jsonText(const ReportJson& json) {
    return json.dump(2, ' ', false, ReportJson::error_handler_t::replace) + "\n";
}

std::string reportJsonText(const Run& run, const ProfileComparison* profile) {
    ReportJson json = reportJson(run);
    if (profile != nullptr)
        json["measured"] = profileJson(*profile);
    return jsonText(json);
}

} // namespace warpscope
