#pragma once

#include "model/report/text_table.h"
#include "model/scenario/scenario.h"

namespace warpscope {

/// "file:line:column: error: ...", with the line, clipped, and a caret.
/// Past a screenful, the least severe are counted and not listed.
std::string diagnosticsText(const Diagnostics& diagnostics, const Scenario& scenario,
                            const TextStyle& style = {});

} // namespace warpscope
