#pragma once

#include "model/report/text_table.h"
#include "model/scenario/scenario.h"

namespace warpscope {

/// The message, and the flag that would help. The window offers a control instead.
std::string messageWithFlags(const Diagnostic& diagnostic);

/// "file:line:column: error: ...", with the line, clipped, and a caret.
/// Past a screenful, the least severe are counted and not listed.
std::string diagnosticsText(const Diagnostics& diagnostics, const Scenario& scenario,
                            const TextStyle& style = {});

} // namespace warpscope
