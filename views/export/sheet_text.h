#pragma once

// The words around an exported drawing. Each layOut function takes the top and width of `area` and
// returns the height that it needs. Without a canvas it only measures.

#include "views/export/drawing.h"
#include "views/theme/canvas.h"

namespace warpscope {

/// The title, the GPU and its settings, and the position.
double layOutHeading(Canvas* canvas, const QRectF& area, const DrawingNotes& notes);
/// The explanation, or else the question. Its card fills the area.
double layOutCaption(Canvas* canvas, const QRectF& area, const DrawingNotes& notes,
                     bool hideAnswer);
/// With the answer hidden, each has a line to write on. Their card fills the area.
double layOutCounters(Canvas* canvas, const QRectF& area, const DrawingNotes& notes,
                      bool hideAnswer);

inline constexpr double kBeatLineHeight = 18;
/// The stage's name, and a dot for each stage of the step.
void paintBeatLine(Canvas& canvas, const QRectF& area, const Beat& beat, std::size_t stage,
                   std::size_t stageCount);

} // namespace warpscope
