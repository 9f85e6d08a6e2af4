#include "model/course/baseline.h"

#include "model/course/assignment.h"
#include "model/gpu/gpu_catalogue.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace warpscope {
namespace {

/// Work at one level of memory. Requests, ideals and hits may well rise in a better kernel.
bool isGuarded(std::string_view counter) {
    return counter.ends_with(".transactions") || counter.ends_with(".wavefronts") ||
           (counter.ends_with(".sectors") &&
            (counter.starts_with("l2.") || counter.starts_with("dram.")));
}

Target ceilingOn(const std::string& counter, double most) {
    return {fmt::format("{} <= {:.0f}", counter, most), findMetric(counter).of,
            Target::Relation::AtMost, [most](const RunSummary&) { return most; },
            Metric::Unit::Count};
}

/// The GPU and the compiler. Boards of one architecture differ in their caches, so the GPU is the
/// board that the report names, if that is built in.
Settings settingsOfReport(const nlohmann::json& stated) {
    const auto arch = stated.at("arch").get<std::string>();
    const std::shared_ptr<const Gpu> board = gpuNamed(stated.value("gpu", arch));
    Settings settings;
    setSetting(settings, "arch", board && board->arch == arch ? board->id : arch);
    setSetting(settings, "compiler", stated.at("compiler").get<std::string>());
    return settings;
}

} // namespace

Baseline::Baseline(std::string_view json, const std::string& name) {
    const auto refusal = [&](const std::string& message) {
        return InputError(message, {}, InputError::Kind::Invalid, name);
    };
    const auto read = [](const nlohmann::json& report) {
        Entry entry;
        report.at("counters").get_to(entry.counters);
        if (report.contains("launches"))
            for (const nlohmann::json& launch : report["launches"])
                if (launch.contains("sampling"))
                    for (const auto& [counter, error] : launch["sampling"].at("errors").items())
                        entry.errors[counter] =
                            std::max(entry.errors[counter], error.get<double>());
        if (report.contains("settings") && report["settings"].at("compiler") != "trace")
            entry.settings = settingsOfReport(report["settings"]);
        return entry;
    };
    try {
        const nlohmann::json all = nlohmann::json::parse(json);
        if (!all.value("complete", true))
            throw refusal("this report is incomplete, so it cannot serve as a baseline");
        if (!all.contains("results"))
            entries_[""] = read(all);
        else
            for (const nlohmann::json& result : all["results"])
                if (!result.contains("error"))
                    entries_[result.at("file").get<std::string>()] = read(result);
    } catch (const nlohmann::json::exception&) {
        throw refusal("a baseline is what `warpscope run --json` or `warpscope check --json` has "
                      "printed, and this is neither");
    }
}

Mark Baseline::mark(Scenario scenario, const RunOptions& options) const {
    const auto found = entries_.find(entries_.contains("") ? "" : scenario.name);
    try {
        if (found == entries_.end())
            throw InputError("the baseline has no result for this file");
        const Entry& entry = found->second;
        // Counts compare only between like runs, so the baseline's settings fill in for missing
        // ones.
        const Settings stated = readPreamble(scenario).settings;
        if (!stated.arch)
            scenario.overrides.settings.arch = entry.settings.arch;
        if (stated.compiler.value_or(Compiler::Auto) == Compiler::Auto)
            scenario.overrides.settings.compiler = entry.settings.compiler;

        std::vector<Target> ceilings;
        for (const std::string& counter : everyCounterName()) {
            const auto count = entry.counters.contains(counter) ? entry.counters.at(counter) : 0;
            // A sampled count may be off by its error in either run.
            const double slack = entry.errors.contains(counter) ? 2 * entry.errors.at(counter) : 0;
            if (isGuarded(counter))
                ceilings.push_back(
                    ceilingOn(counter, std::floor(static_cast<double>(count) * (1 + slack))));
        }
        Mark mark = markOwnTargets(scenario, options, ceilings);
        // Traffic that neither run has is not worth a row.
        const auto first =
            mark.targets.end() - std::min(std::ssize(ceilings), std::ssize(mark.targets));
        mark.targets.erase(std::remove_if(first, mark.targets.end(),
                                          [](const TargetResult& each) {
                                              return each.value == 0.0 && each.bound == 0.0;
                                          }),
                           mark.targets.end());
        return mark;
    } catch (const InputError& error) {
        return {.file = scenario.name, .error = error.diagnostic};
    }
}

} // namespace warpscope
