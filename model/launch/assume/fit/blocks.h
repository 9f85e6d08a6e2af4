#pragma once

#include "model/launch/assume/fit/study.h"

namespace warpscope::assume {

/// The blocks that the kernel may have been written for, the most likely first. There is at least
/// one.
std::vector<Dim3> likelyBlocks(const Study& study);

} // namespace warpscope::assume
