#pragma once

#include <string_view>

namespace warpscope::source {

/// Whether a name is one of CUDA's functions that only compute a value from their arguments.
bool isMathFunction(std::string_view name);

} // namespace warpscope::source
