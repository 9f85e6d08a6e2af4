#include "app/window/panels/figure_row.h"

#include "views/theme/canvas.h"

namespace warpscope {
namespace {

constexpr int kFigureLineHeight = 21;
constexpr int kRemarkHeight = 16;
constexpr int kHeadlineHeight = 34;

int heightOfRow(FigureRow::Form form, const FigureRow::Contents& contents) {
    if (form == FigureRow::Form::Headline)
        return kHeadlineHeight + kRemarkHeight + 2;
    return kFigureLineHeight + (contents.idealTotal.isEmpty() ? 0 : kRemarkHeight) +
           (contents.change.isEmpty() ? 0 : kRemarkHeight + 2);
}

void paintHeadlineFigure(Canvas& canvas, const FigureRow::Contents& contents, double width) {
    canvas.figures({0, 0, width, kHeadlineHeight}, contents.value, {30, QFont::Bold},
                   contents.colour, Qt::AlignLeft);
    canvas.label({0, kHeadlineHeight, width, kRemarkHeight}, contents.label, {12},
                 canvas.theme().muted);
}

void paintColumnFigures(Canvas& canvas, const FigureRow::Contents& contents, double width) {
    const Theme& theme = canvas.theme();
    const auto cell = [width](int fromRight, double top, double height) {
        return QRectF(width - (fromRight + 1) * FigureRow::kColumnWidth, top,
                      FigureRow::kColumnWidth, height);
    };
    const double taken = contents.value.isEmpty()
                             ? widthOf(contents.total, type::kStrong)
                             : FigureRow::kColumnWidth + widthOf(contents.value, type::kStrong);
    canvas.label({0, 0, width - taken - 6, kFigureLineHeight}, contents.label, type::kBody,
                 theme.muted);
    canvas.figures(cell(1, 0, kFigureLineHeight), contents.value, type::kStrong, theme.text);
    canvas.figures({0, 0, width, kFigureLineHeight}, contents.total, type::kStrong,
                   contents.colour.isValid() ? contents.colour : theme.text);
    double top = kFigureLineHeight - 2;
    if (!contents.idealTotal.isEmpty()) {
        canvas.label({10, top, width, kRemarkHeight}, "ideal", type::kSmall, theme.muted);
        canvas.figures(cell(1, top, kRemarkHeight), contents.idealValue, type::kSmall, theme.muted);
        canvas.figures(cell(0, top, kRemarkHeight), contents.idealTotal, type::kSmall, theme.muted);
        top += kRemarkHeight;
    }
    if (!contents.change.isEmpty()) {
        const double pillWidth = std::min(widthOf(contents.change, type::kLabel) + 16, width);
        canvas.pill({width - pillWidth, top + 1, pillWidth, kRemarkHeight + 1}, contents.change,
                    theme.accent);
    }
}

void paintBarFigure(Canvas& canvas, const FigureRow::Contents& contents, double width) {
    constexpr double kLabelWidth = 80;
    constexpr double kValueWidth = 64;
    const Theme& theme = canvas.theme();
    QRectF bar(kLabelWidth, kFigureLineHeight / 2.0 - 4, width - kLabelWidth - kValueWidth, 8);
    canvas.label({0, 0, kLabelWidth, kFigureLineHeight}, contents.label, type::kBody, theme.muted);
    canvas.figures({0, 0, width, kFigureLineHeight}, contents.value, type::kStrong, theme.text);
    canvas.fill(bar, theme.inset, 4);
    bar.setWidth(std::max(bar.width() * contents.share, 4.0));
    if (contents.share > 0)
        canvas.fill(bar, contents.colour, std::min(bar.width() / 2, 4.0));
}

} // namespace

FigureRow::FigureRow(Form form, const QString& key, const QString& tooltip) : form_(form) {
    setObjectName(key);
    setToolTip(tooltip);
    setFixedHeight(heightOfRow(form, contents_));
}

void FigureRow::present(const Contents& contents, const Theme& theme) {
    if (contents == contents_ && &theme == theme_)
        return;
    contents_ = contents;
    theme_ = &theme;
    setFixedHeight(heightOfRow(form_, contents));
    QStringList spoken{contents.label, contents.value, contents.total, contents.change};
    if (!contents.idealTotal.isEmpty())
        spoken << tr("ideal %1").arg(contents.idealTotal);
    spoken.removeAll(QString());
    setAccessibleName(spoken.join(", "));
    update();
}

void FigureRow::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    Canvas canvas(painter, *theme_);
    if (form_ == Form::Headline)
        paintHeadlineFigure(canvas, contents_, width());
    else if (form_ == Form::Columns)
        paintColumnFigures(canvas, contents_, width());
    else
        paintBarFigure(canvas, contents_, width());
}

} // namespace warpscope
