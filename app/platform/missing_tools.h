#pragma once

// What to tell someone who lacks another maker's program.

#include "app/platform/operating_system.h"
#include "model/base/toolkit.h"

namespace warpscope {

/// "NVRTC, the CUDA Toolkit's compiler, was not found. ...", without a final full stop.
/// `named` is what WARPSCOPE_CUDA says.
std::string howToGetTool(Toolkit::Tool tool, const std::string& named = {},
                         OperatingSystem system = kThisSystem);

/// The command that installs ffmpeg.
std::string ffmpegInstallCommand(OperatingSystem system = kThisSystem);

} // namespace warpscope
