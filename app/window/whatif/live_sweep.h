#pragma once

#include "app/window/export/export_subject.h"
#include "model/whatif/sweep.h"

namespace warpscope {

/// A sweep that fills in while the window shows it.
class LiveSweep {
public:
    LiveSweep(Scenario scenario, Sweep plan)
        : scenario_(std::move(scenario)), sweep_(std::move(plan)) {}

    const Scenario& scenario() const { return scenario_; }
    void take(std::size_t index, SweepPoint point) { sweep_.points[index] = std::move(point); }
    const Sweep& soFar() const { return sweep_; }
    /// The scenario's text with the values of a point written in.
    std::string textAt(std::size_t point) const;
    /// Equal for two sweeps whose points are the same, wherever their scenarios' sliders stand.
    std::string key() const;

private:
    const Scenario scenario_;
    Sweep sweep_;
};

/// Its points as CSV and as JSON.
std::vector<DataExport> sweepData(const Sweep& sweep);

} // namespace warpscope
