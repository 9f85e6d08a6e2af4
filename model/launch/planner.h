#pragma once

#include "model/launch/request/kernel_choice.h"

namespace warpscope::source {

struct ResolvedLaunch {
    PlannedLaunch planned;
    Instance kernel; ///< Empty for PTX.
};

/// The unit's launches. Its buffers go to the context's arrays. `signatures` replaces the unit's
/// own kernels, if it is not empty.
std::vector<ResolvedLaunch> resolveLaunches(Context& c,
                                            std::span<const KernelSignature> signatures = {});

} // namespace warpscope::source
