#pragma once

#include "model/simulation/simulate.h"

namespace warpscope {

/// Runs the scenario without sampling and writes every request as a native trace, which replays to
/// the same counters. The text of a run that fails is not whole. Throws Cancelled.
Run writeNativeTrace(const Scenario& scenario, const std::function<void(std::string_view)>& write,
                     const Control& control = {});

} // namespace warpscope
