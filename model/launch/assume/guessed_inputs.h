#pragma once

#include "model/launch/host/host_code.h"

namespace warpscope::source {

/// A launch's shape often hangs on a size that the program reads when it runs. Such variables
/// become inputs, so that the host's own formulas give the shape and the arguments. Returns
/// `request` if no guess makes a sensible launch.
LaunchRequest withGuessedInputs(Context& c, const HostLaunch& launch, LaunchRequest request);

} // namespace warpscope::source
