#pragma once

#include "model/launch/launch_plan.h"
#include "model/simulation/simulate.h"

namespace warpscope {

/// The kernels of a measuring program, as source or as PTX that it loads.
struct DeviceCode {
    source::LaunchPlan plan;
    std::string text;
    std::vector<std::string> kernels; ///< For each launch, how the host code names its kernel.
};

/// `unit` is a fresh one of the run's scenario. Throws InputError.
DeviceCode deviceCodeOf(const Run& run, source::SourceUnit& unit);

} // namespace warpscope
