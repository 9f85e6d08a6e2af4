#pragma once

#include "model/launch/launch_plan.h"

namespace warpscope::source {

/// Text for a real compiler: the planned kernels and the items that they name, without host code,
/// already preprocessed. `#line` directives keep each token's file (SourceFile::name) and line, and
/// its column too. It includes nothing: the caller puts stand-ins for
/// SourceUnit::skippedIncludes before it. A snippet becomes a kernel that declares what it assumes
/// and keeps its loads alive.
std::string deviceText(SourceUnit& unit, const LaunchPlan& plan);

} // namespace warpscope::source
