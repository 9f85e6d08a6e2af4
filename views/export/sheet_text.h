#pragma once

#include "views/export/drawing.h"
#include "views/theme/canvas.h"

namespace warpscope {

/// The words around an exported drawing. Each part takes the top and width of `area` and returns
/// the height that it needs.
class SheetText {
public:
    /// One that only measures.
    explicit SheetText(const Theme& theme) : theme_(theme) {}
    explicit SheetText(Canvas& canvas) : theme_(canvas.theme()), canvas_(&canvas) {}

    /// The title, the GPU and its settings, and the position.
    double heading(const QRectF& area, const DrawingNotes& notes) const;
    double givens(const QRectF& area, const DrawingNotes& notes) const;
    /// The explanation, or else the question with lines to answer on. Its card fills the area.
    double caption(const QRectF& area, const DrawingNotes& notes, bool hideAnswer) const;
    /// With the answer hidden, each has a line to write on. Their card fills the area.
    double counters(const QRectF& area, const DrawingNotes& notes, bool hideAnswer) const;

private:
    /// Paints the card, and returns the room for text in it.
    QRectF insideCard(const QRectF& area) const;
    TypeStyle sized(TypeStyle style) const;

    const Theme& theme_;
    Canvas* canvas_ = nullptr;
};

inline constexpr double kBeatLineHeight = 18;
/// The stage's name, and a dot for each stage of the step.
void paintBeatLine(Canvas& canvas, const QRectF& area, const Beat& beat, std::size_t stage,
                   std::size_t stageCount);

} // namespace warpscope
