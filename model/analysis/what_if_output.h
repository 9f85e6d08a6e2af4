#pragma once

// Comparisons, sweeps and advice as text for people, and as JSON and CSV for scripts.

#include "model/analysis/advisor.h"
#include "model/analysis/sweep.h"
#include "model/analysis/text_table.h"

namespace warpscope {

std::string comparisonText(const Comparison& comparison, const TextStyle& style = {});
std::string comparisonJsonText(const Comparison& comparison, const Run& before, const Run& after);

/// A row per point, with a column for each of these metrics.
std::string sweepText(const Sweep& sweep, const std::vector<Metric>& columns,
                      const TextStyle& style = {});
/// The few metrics that say most about these points.
std::vector<Metric> usualColumns(const Sweep& sweep);
std::string sweepCsv(const Sweep& sweep);
std::string sweepJsonText(const Sweep& sweep);

std::string adviceText(const Advice& advice, const TextStyle& style = {});
/// With the list of what was applied, if a repair is given.
std::string adviceJsonText(const Advice& advice, const Repair* repair = nullptr);

/// What every surface says of time and of samples.
inline constexpr const char* kEstimateNote = "Times are estimates from the busiest unit.";
inline constexpr const char* kSampleNote =
    "Large launches were sampled, so their counters are estimates.";
inline constexpr const char* kUnitsNote =
    "A transaction is not the same size on these GPUs: compare the bytes.";

} // namespace warpscope
