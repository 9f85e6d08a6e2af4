#pragma once

#include "model/explain/time_estimate.h"
#include "model/whatif/compare.h"
#include "model/whatif/sweep.h"
#include "views/charts/figure_table.h"
#include "views/export/drawing.h"

namespace warpscope {

FigureTable metricChangeTable(const std::vector<MetricChange>& changes, const QString& before,
                              const QString& after);
FigureTable accessChangeTable(const std::vector<AccessChange>& changes, const QString& before,
                              const QString& after);
/// A row per point.
FigureTable sweepTable(const Sweep& sweep);
/// What each unit would take alone.
/// An incomplete run has no rows.
FigureTable unitTimeTable(const Run& run);

/// One above the other, for an export.
std::unique_ptr<Drawing> drawingOfTables(DrawingNotes words,
                                         const std::vector<FigureTable>& tables);

} // namespace warpscope
