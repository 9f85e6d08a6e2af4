#pragma once

#include "model/base/control.h"
#include "model/scenario/scenario.h"

namespace warpscope {

/// Translates with the front end that was asked for. Auto keeps a snippet as written, and gives a
/// whole kernel to NVRTC where there is one. Notes and warnings go to `diagnostics`, and an error
/// is thrown as InputError.
Translation translate(const Scenario& scenario, Compiler asked, const Machine& machine,
                      Diagnostics& diagnostics, const Control& control);

} // namespace warpscope
