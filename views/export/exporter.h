#pragma once

#include "model/base/control.h"
#include "views/export/drawing.h"
#include "views/export/export_options.h"

namespace warpscope {

/// Writes the drawing in the options' format and returns the files, of which numbered frames make
/// many. It paints on the calling thread. Throws ExportError, WriteError or Cancelled, and then
/// has replaced nothing.
std::vector<std::filesystem::path> exportDrawing(Drawing& drawing,
                                                 const std::filesystem::path& path,
                                                 const ExportOptions& options,
                                                 const Control& control = {});

/// "a-solution.pdf" for "a.pdf".
std::filesystem::path solutionPath(std::filesystem::path path);
/// Writes the blank figure to `path`, and its solution beside it.
std::vector<std::filesystem::path> exportWorksheet(Drawing& drawing,
                                                   const std::filesystem::path& path,
                                                   ExportOptions options,
                                                   const Control& control = {});

/// Offers the diagram as an image and as SVG. Throws ExportError.
void copyToClipboard(Drawing& drawing, ExportOptions options);

} // namespace warpscope
