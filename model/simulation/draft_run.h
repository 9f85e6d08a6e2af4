#pragma once

#include "model/simulation/front_end_choice.h"
#include "model/simulation/simulate.h"

namespace warpscope {

/// Gives RunOptions::onPreview the kernel as optimised while NVRTC works on it, so that a picture
/// can follow typing. It refers to its arguments.
WhileCompiling draftWhileCompiling(const Run& soFar, const RunOptions& options);

} // namespace warpscope
