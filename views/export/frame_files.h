#pragma once

#include "model/base/control.h"
#include "views/export/sheet.h"

namespace warpscope {

/// Whether the name has a place for the number, such as %d or %04d.
bool hasFrameNumber(const std::filesystem::path& path);
/// From 1: "a-0007.png" for "a.png", and "a007.png" for "a%03d.png".
std::filesystem::path framePath(const std::filesystem::path& path, std::size_t number);
/// The frames take their names only once all are written.
std::vector<std::filesystem::path>
writeFrames(const Sheet& sheet, const std::filesystem::path& path, const Control& control);

} // namespace warpscope
