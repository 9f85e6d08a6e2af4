#pragma once

#include "model/simulation/sampling/sampler.h"

namespace warpscope {

/// Which checks covered only the sample, and why the estimate is rough if it is.
Diagnostics notesOnSample(const LaunchEstimate& sampled, const LaunchReport& launch,
                          bool hasBarriers);

} // namespace warpscope
