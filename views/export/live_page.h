#pragma once

// A live page is the browser version in one file, with a scenario that it opens.

#include "model/simulation/simulate.h"

namespace warpscope {

/// First runs the scenario without a toolkit, as the page will, and writes nothing if that run
/// fails. `view` may be empty. Throws ExportError or WriteError.
Run writeLivePage(Scenario scenario, const std::string& view, const std::filesystem::path& path,
                  const Control& control = {});

} // namespace warpscope
