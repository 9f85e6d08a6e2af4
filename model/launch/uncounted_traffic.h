#pragma once

#include "model/ir/ir.h"

namespace warpscope::source {

/// Warns of each instruction that moves data without being counted, if a launch may reach it. Code
/// that a launch's arguments or dimensions rule out leaves the report complete.
void warnOfUncountedTraffic(const ir::Program& program, Diagnostics& diagnostics);

} // namespace warpscope::source
