#pragma once

#include "app/platform/output_file.h"
#include "model/base/control.h"
#include "views/export/sheet.h"

namespace warpscope {

/// It loops, and each frame stores only the pixels that changed.
void writeGif(const Sheet& sheet, OutputFile& file, const Control& control);

} // namespace warpscope
