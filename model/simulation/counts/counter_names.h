#pragma once

#include "model/simulation/counts/report.h"

#include <map>

namespace warpscope {

/// Under our own names, such as "global.load.sectors". Counters that are zero are left out.
std::map<std::string, std::uint64_t> namedCounters(const Counters& counters);

/// Under NVIDIA's names: nvprof's up to sm_70 and Nsight Compute's from sm_70 on.
std::map<std::string, double> profilerMetrics(const Machine& machine, const Report& report);

} // namespace warpscope
