#pragma once

#include "model/simulation/counts/report.h"

namespace warpscope {

struct ProfileComparison;

/// A row of counters per access.
std::string reportCsv(const Report& report);
/// A row per launch and metric.
std::string profileComparisonCsv(const ProfileComparison& profile);

} // namespace warpscope
