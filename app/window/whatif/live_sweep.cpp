#include "app/window/whatif/live_sweep.h"

#include "model/report/what_if_output.h"
#include "model/scenario/directive_edits.h"

namespace warpscope {
namespace {

/// Each point of a large launch is sampled after a fraction of a second.
constexpr double kLiveSweepEffort = 0.1;

} // namespace

void LiveSweep::run(RunOptions options) {
    options.effort = kLiveSweepEffort;
    Sweep own = soFar();
    runSweep(own, scenario_, options, [this](std::size_t index, const SweepPoint& point) {
        const std::lock_guard lock(mutex_);
        sweep_.points[index].summary = point.summary;
        sweep_.points[index].diagnostics = point.diagnostics;
    });
}

Sweep LiveSweep::soFar() const {
    const std::lock_guard lock(mutex_);
    return sweep_;
}

std::string LiveSweep::textAt(std::size_t point) const {
    const Scenario chosen = scenarioAt(scenario_, sweep_.axes, sweep_.points[point].values);
    return withOverrides(chosen.text, chosen.overrides);
}

std::string LiveSweep::key() const {
    std::string key = textAt(0);
    for (const SweepAxis& axis : sweep_.axes) {
        key += "\n" + axis.name;
        for (const std::string& value : axis.values)
            key += " " + value;
    }
    return key;
}

std::vector<DataExport> sweepData(const Sweep& sweep) {
    return {{"Counters as CSV", "csv", [sweep] { return sweepCsv(sweep); }},
            {"Counters as JSON", "json", [sweep] { return sweepJsonText(sweep); }}};
}

} // namespace warpscope
