#include "app/window/whatif/live_sweep.h"

#include "model/report/what_if_output.h"
#include "model/scenario/directive_edits.h"

namespace warpscope {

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
