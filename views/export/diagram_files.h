#pragma once

#include "app/platform/output_file.h"
#include "model/base/control.h"
#include "views/export/sheet.h"

namespace warpscope {

std::string svgOf(const Sheet& sheet);
std::string pngOf(QImage image, const std::optional<EmbeddedScenario>& scenario);
/// A page for each beat.
void writePdf(const Sheet& sheet, OutputFile& file, const Control& control);

} // namespace warpscope
