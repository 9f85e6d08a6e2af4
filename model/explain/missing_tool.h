#pragma once

// Which of NVIDIA's tools a run had to do without. It is no diagnostic of the run, since it is
// about the computer and not about the text.

#include "model/simulation/simulate.h"

namespace warpscope {

/// Each is one or more sentences.
struct MissingTool {
    std::string consequence;
    std::string howToGet;
};

/// Nothing if the front end was asked for by name, or if the tool would have changed nothing.
std::optional<MissingTool> missingToolOf(const Run& run);

} // namespace warpscope
