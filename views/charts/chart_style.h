#pragma once

#include "views/theme/theme.h"

class QChart;

namespace warpscope {

/// Gives a chart the theme's look: no frame or background, quiet axes and level grid lines only.
/// Call it after adding the axes, and again when the theme changes. Series keep their own colours.
void styleChart(QChart& chart, const Theme& theme);

/// The least round number, such as 20, 40 or 500, that is at least `value` and has a round half.
double roundedAxisTop(double value);

} // namespace warpscope
