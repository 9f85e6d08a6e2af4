#pragma once

#include "model/whatif/sweep.h"
#include "views/export/drawing.h"

namespace warpscope {

enum class SweepStyle {
    Lines, ///< Or bars, where the values are not numbers.
    HeatMap,
};

/// A heat map once there are too many lines to tell apart.
SweepStyle usualStyle(const std::vector<SweepAxis>& axes);

/// Where each point of the sweep was drawn. One that has no value yet has an empty place.
using SweepPlaces = std::vector<QRectF>;

/// On the GUI thread. Points that have not run are left out.
SweepPlaces paintSweep(QPainter& painter, const QRectF& area, const Sweep& sweep,
                       const Metric& metric, SweepStyle style, const Theme& theme);

/// The chart with its title and notes, for an export.
std::unique_ptr<Drawing> drawingOfSweep(const Sweep& sweep, const Metric& metric, SweepStyle style,
                                        const Scenario& scenario);

} // namespace warpscope
