#pragma once

#include "model/base/control.h"
#include "views/export/drawing.h"
#include "views/export/export_options.h"

namespace warpscope {

/// One HTML file that plays, steps and scrubs the drawing offline. Its words are the page's own
/// text, and its pictures are SVG. The page itself is in the `player` folder.
std::string playerPageOf(Drawing& drawing, const ExportOptions& options, const Control& control);

} // namespace warpscope
