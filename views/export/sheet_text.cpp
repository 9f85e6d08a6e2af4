#include "views/export/sheet_text.h"

#include "model/base/rounding.h"
#include "views/theme/qt_text.h"

namespace warpscope {
namespace {

constexpr double kSheetCardPadding = 14;
constexpr double kCounterMinWidth = 112;
constexpr double kCounterHeight = 46;
constexpr int kMaxParagraphLines = 14;
constexpr TypeStyle kSheetTitle{17, QFont::Bold};
constexpr TypeStyle kCounterValue{18, QFont::Bold};

/// Paragraphs, one under another.
class TextColumn {
public:
    TextColumn(Canvas* canvas, const QRectF& area) : canvas_(canvas), area_(area) {}

    void add(const QString& text, TypeStyle style, QColor Theme::*colour, double gapBefore = 0) {
        if (text.isEmpty())
            return;
        height_ += height_ > 0 ? gapBefore : 0;
        QStringList lines = wrapped(text, style, area_.width());
        if (lines.size() > kMaxParagraphLines) {
            lines.resize(kMaxParagraphLines);
            lines.last() += "…";
        }
        const double leading = qRound(style.pixels * 1.42);
        for (const QString& line : lines) {
            if (canvas_ != nullptr)
                canvas_->label({area_.left(), area_.top() + height_, area_.width(), leading}, line,
                               style, canvas_->theme().*colour);
            height_ += leading;
        }
    }

    void addLineToWriteOn() {
        height_ += 26;
        const double y = area_.top() + height_ - 4;
        if (canvas_ != nullptr)
            canvas_->line({area_.left(), y}, {area_.right(), y}, canvas_->theme().outline);
    }

    double height() const { return height_; }

private:
    Canvas* canvas_;
    QRectF area_;
    double height_ = 0;
};

void paintStatedCounter(Canvas& canvas, const QRectF& cell, const StatedCounter& counter,
                        bool hideAnswer) {
    const Theme& theme = canvas.theme();
    const QRectF value(cell.left(), cell.top() + 3, cell.width() - 8, 24);
    if (hideAnswer) {
        canvas.line(value.bottomLeft(), value.bottomLeft() + QPointF(64, 0), theme.outline);
    } else {
        TypeStyle style = kCounterValue;
        while (style.pixels > type::kSmall.pixels && widthOf(counter.value, style) > value.width())
            --style.pixels;
        canvas.label(value, counter.value, style, theme.text);
    }
    // A singular would give the answer away.
    canvas.label({value.left(), value.bottom(), value.width(), 17},
                 hideAnswer ? counter.name() : counter.label, {12}, theme.muted);
}

} // namespace

double layOutHeading(Canvas* canvas, const QRectF& area, const DrawingNotes& notes) {
    const QRectF inside = area.adjusted(4, 0, -4, 0);
    const double positionWidth =
        notes.position.isEmpty() ? 0 : widthOf(notes.position, type::kBody) + 24;
    TextColumn column(canvas, inside.adjusted(0, 0, -positionWidth, 0));
    column.add(notes.title, kSheetTitle, &Theme::text);
    column.add(notes.access, type::kCode, &Theme::text);
    column.add(notes.settings, type::kBody, &Theme::muted);
    if (canvas != nullptr && !notes.position.isEmpty())
        canvas->label({inside.left(), inside.top() + column.height() - 18, inside.width(), 18},
                      notes.position, type::kBody, canvas->theme().muted, Qt::AlignRight);
    return column.height();
}

double layOutCaption(Canvas* canvas, const QRectF& area, const DrawingNotes& notes,
                     bool hideAnswer) {
    if (hideAnswer ? notes.question.isEmpty() : (notes.headline + notes.detail).isEmpty())
        return 0;
    if (canvas != nullptr) {
        const Theme& theme = canvas->theme();
        canvas->card(area);
        canvas->fill({area.left(), area.top() + 12, 4, area.height() - 24},
                     hideAnswer ? theme.accent : theme.costColour(notes.cost), 2);
    }
    constexpr double kAbove = 11;
    TextColumn column(canvas, area.adjusted(kSheetCardPadding + 2, kAbove, -kSheetCardPadding, 0));
    if (hideAnswer) {
        column.add(notes.pictureAsks ? "Why?" : notes.question + " Why?", type::kTitle,
                   &Theme::text);
        column.addLineToWriteOn();
        column.addLineToWriteOn();
    } else {
        column.add(notes.headline, type::kTitle, &Theme::text);
        column.add(notes.detail, type::kBody, &Theme::muted, 4);
        column.add(notes.fix, type::kBody, &Theme::accent, 4);
    }
    return column.height() + 2 * kAbove;
}

double layOutCounters(Canvas* canvas, const QRectF& area, const DrawingNotes& notes,
                      bool hideAnswer) {
    const int count = static_cast<int>(notes.counters.size());
    if (count == 0)
        return 0;
    const QRectF inside = area.adjusted(kSheetCardPadding + 2, 7, -kSheetCardPadding / 2, 0);
    const int fitting = std::max(1, static_cast<int>(inside.width() / kCounterMinWidth));
    const int rows = dividedUp(count, fitting);
    const int columns = dividedUp(count, rows);
    if (canvas != nullptr) {
        canvas->card(area);
        const QSizeF cell(inside.width() / columns, kCounterHeight);
        for (int index = 0; index < count; ++index) {
            const int row = index / columns;
            const QPointF offset(index % columns * cell.width(), row * cell.height());
            paintStatedCounter(*canvas, {inside.topLeft() + offset, cell}, notes.counters[index],
                               hideAnswer);
        }
    }
    return rows * kCounterHeight + 16;
}

void paintBeatLine(Canvas& canvas, const QRectF& area, const Beat& beat, std::size_t stage,
                   std::size_t stageCount) {
    constexpr double kDotPitch = 11;
    const Theme& theme = canvas.theme();
    const QRectF name = area.adjusted(4, 0, -8 - kDotPitch * static_cast<double>(stageCount), 0);
    canvas.label(name, capitalised(beat.name), type::kStrong, theme.text);
    for (std::size_t dot = 0; dot < stageCount; ++dot)
        canvas.dot({name.right() + kDotPitch * static_cast<double>(dot + 1), area.center().y()},
                   3.2, dot <= stage ? theme.accent : theme.outline);
}

} // namespace warpscope
