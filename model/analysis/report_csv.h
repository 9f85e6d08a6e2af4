#pragma once

#include "model/simulation/report.h"

namespace warpscope {

/// A row of counters per access.
std::string reportCsv(const Report& report);

} // namespace warpscope
