#pragma once

// A real compiler needs a snippet's names declared, and would drop every access whose value is
// unused. Empty asm statements keep those alive and add no instruction.

#include "model/cuda/lowering/context.h"
#include "model/launch/launch_plan.h"

namespace warpscope::source {

/// The unit's tokens as valid CUDA C++. The snippet's global arrays become parameters of its
/// kernel, and are added to the context's arrays and to the launches.
Tokens compilableSnippet(Context& c, std::span<PlannedLaunch> launches);

} // namespace warpscope::source
