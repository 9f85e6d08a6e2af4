#pragma once

// What the texts of comparisons, sweeps and advice share.

#include "model/report/text_table.h"
#include "model/whatif/compare.h"

namespace warpscope {

inline constexpr std::size_t kQuotedAccessBytes = 44;
inline constexpr TextTable::Align kFigures = TextTable::Align::Right;

std::string metricChangesText(const std::vector<MetricChange>& changes, const TextStyle& style,
                              std::size_t indent);
std::string caveatText(bool estimated, bool sampled, bool unitsDiffer);
/// What some runs could not count, and the guesses that decide their costs. It may be empty.
std::string certaintyText(const std::vector<const RunSummary*>& runs);
/// A paragraph after a blank line, or nothing.
std::string footnote(const std::string& notes, const TextStyle& style);

} // namespace warpscope
