#pragma once

#include "model/simulation/simulate.h"

namespace warpscope {

struct ProfileComparison;

/// A row of counters per access.
std::string reportCsv(const Run& run);
/// A row per launch and metric.
std::string profileComparisonCsv(const ProfileComparison& profile);

} // namespace warpscope
