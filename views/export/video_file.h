#pragma once

#include "model/base/control.h"
#include "views/export/sheet.h"

namespace warpscope {

/// Why MP4 and WebM cannot be written on this machine, if they cannot.
std::optional<std::string> whyNoVideo();
/// Pipes the frames to the ffmpeg program, one at a time.
void writeVideo(const Sheet& sheet, const std::filesystem::path& path, const Control& control);

} // namespace warpscope
