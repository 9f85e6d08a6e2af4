#pragma once

#include "model/base/atomic_file.h"
#include "model/base/control.h"
#include "views/export/sheet.h"

namespace warpscope {

std::string svgOf(const Sheet& sheet);
std::string pngOf(QImage image, const std::optional<EmbeddedScenario>& scenario);
/// A page for each beat.
void writePdf(const Sheet& sheet, AtomicFile& file, const Control& control);

} // namespace warpscope
