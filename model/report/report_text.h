#pragma once

#include "model/report/text_table.h"
#include "model/simulation/simulate.h"

namespace warpscope {

struct ProfileComparison;

/// "Tesla K40 (sm_35) · dlcm cg · 4-byte banks · L1 16 KB"
std::string describeMachine(const Run& run);
/// The report for people: each launch's accesses, worst first, and the traffic at each level.
std::string reportText(const Run& run, const TextStyle& style = {});
std::string profileComparisonText(const ProfileComparison& profile, const TextStyle& style = {});

} // namespace warpscope
