#pragma once

#include "model/analysis/text_table.h"
#include "model/source/scenario.h"

namespace warpscope {

/// "file:line:column: error: ...", and for a place in the scenario its line, clipped, and a caret.
/// Past a screenful the rest are counted, but errors are always shown.
std::string diagnosticsText(const Diagnostics& diagnostics, const Scenario& scenario,
                            const TextStyle& style = {});

} // namespace warpscope
