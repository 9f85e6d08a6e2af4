#pragma once

// Comparisons, sweeps and advice as text for people, and as JSON and CSV for scripts.

#include "model/advice/advisor.h"
#include "model/report/text_table.h"
#include "model/whatif/sweep.h"

namespace warpscope {

std::string comparisonText(const Comparison& comparison, const TextStyle& style = {});
/// The bottlenecks, and what is estimated or not comparable.
std::string caveatsOf(const Comparison& comparison);
std::string comparisonJsonText(const Comparison& comparison, const Run& before, const Run& after);

/// A row per point, with a column for each of these metrics.
std::string sweepText(const Sweep& sweep, const std::vector<Metric>& columns,
                      const TextStyle& style = {});
/// The few metrics that say most about these points.
std::vector<Metric> usualColumns(const Sweep& sweep);
/// "transpose.cu · NVIDIA H100 (sm_90)": what stays the same.
std::string describeSweep(const Sweep& sweep, const Scenario& scenario);
/// What a reader of these metrics must know. It may be empty.
std::string caveatsOf(const Sweep& sweep, const std::vector<Metric>& shown);
std::string sweepCsv(const Sweep& sweep);
std::string sweepJsonText(const Sweep& sweep);

std::string adviceText(const Advice& advice, const TextStyle& style = {});
/// With the list of what was applied, if a repair is given.
std::string adviceJsonText(const Advice& advice, const Repair* repair = nullptr);

} // namespace warpscope
