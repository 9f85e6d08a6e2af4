#pragma once

#include "model/analysis/text_table.h"
#include "model/source/scenario.h"

namespace warpscope {

/// "file:line:column: error: ...", with the line, clipped, and a caret.
/// Past a screenful, the least severe are counted and not listed.
std::string diagnosticsText(const Diagnostics& diagnostics, const Scenario& scenario,
                            const TextStyle& style = {});

} // namespace warpscope
