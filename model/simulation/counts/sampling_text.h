#pragma once

#include "model/simulation/counts/report.h"

namespace warpscope {

/// "Sampled: 2% of the requests ran. Transactions are exact, L2 traffic is within 3% and ..."
std::string samplingText(const Sampling& sampling);
/// The least share run and the widest errors of the launches that were sampled.
Sampling worstSamplingOf(const Report& report);

} // namespace warpscope
