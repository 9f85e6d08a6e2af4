#include "views/theme/canvas.h"

#include "views/theme/pixel_shapes.h"

#include <QFontMetricsF>
#include <QPaintEngine>

#include <algorithm>
#include <cmath>

namespace warpscope {
namespace {

constexpr double kCardRadius = 10;
constexpr double kHatchSpacing = 6;
constexpr double kCapitalHeight = 0.73; ///< Of the type size, in both faces.
constexpr int kSmallestLegiblePixels = 8;
constexpr qsizetype kMaxRememberedWidths = 8192;

int keyOf(TypeStyle style) {
    return style.pixels << 11 | static_cast<int>(style.weight) << 1 | (style.mono ? 1 : 0);
}

QFont fontFor(TypeStyle style) {
    return style.mono ? monoFont(style.pixels, style.weight) : sansFont(style.pixels, style.weight);
}

QString elidedTo(const QString& text, TypeStyle style, double width) {
    return QFontMetricsF(fontFor(style)).elidedText(text, Qt::ElideRight, width);
}

double alignedLeft(const QRectF& rect, double width, Qt::Alignment alignment) {
    if (alignment.testFlag(Qt::AlignRight))
        return rect.right() - width;
    return alignment.testFlag(Qt::AlignHCenter) ? rect.center().x() - width / 2 : rect.left();
}

double baselineIn(const QRectF& rect, TypeStyle style) {
    return rect.center().y() + style.pixels * kCapitalHeight / 2;
}

} // namespace

QList<QFont> loadedSceneFonts() {
    std::vector styles{type::kFigure,
                       type::kTitle,
                       type::kBody,
                       type::kCode,
                       type::kSmall,
                       type::kAddress,
                       TypeStyle{13, QFont::DemiBold, true}};
    // Fitted labels go through these sizes.
    for (int pixels = kSmallestLegiblePixels - 1; pixels <= type::kStrong.pixels; ++pixels)
        styles.push_back({pixels, QFont::DemiBold});
    for (int pixels = kSmallestLegiblePixels; pixels < type::kSmall.pixels; ++pixels)
        styles.push_back({pixels, QFont::Medium});
    QList<QFont> fonts;
    for (const TypeStyle style : styles) {
        fonts << fontFor(style);
        QFontMetricsF(fonts.back()).horizontalAdvance(QStringLiteral("0"));
    }
    return fonts;
}

double widthOf(const QString& text, TypeStyle style) {
    thread_local QHash<std::pair<int, QString>, double> widths;
    const std::pair key(keyOf(style), text);
    if (const auto found = widths.constFind(key); found != widths.constEnd())
        return *found;
    if (widths.size() >= kMaxRememberedWidths)
        widths.clear();
    return *widths.insert(key, QFontMetricsF(fontFor(style)).horizontalAdvance(text));
}

QStringList wrapped(const QString& text, TypeStyle style, double width) {
    QStringList lines;
    for (const QString& word : text.split(' ', Qt::SkipEmptyParts)) {
        if (!lines.isEmpty() && widthOf(lines.last() + ' ' + word, style) <= width)
            lines.last() += ' ' + word;
        else
            lines.append(word);
    }
    return lines;
}

Canvas::Canvas(QPainter& painter, const Theme& theme)
    : painter_(painter), theme_(theme),
      raster_(painter.paintEngine()->type() == QPaintEngine::Raster) {
    painter_.save();
    painter_.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
}

Canvas::~Canvas() {
    painter_.restore();
}

void Canvas::roundedShape(const QRectF& rect, const QColor& colour, double radius,
                          double frameWidth) {
    if (rect.width() <= 0 || rect.height() <= 0 || colour.alpha() == 0)
        return;
    if (theme_.paper && 2 * radius < std::max(rect.width(), rect.height()))
        radius = 0; // All but dots.
    if (raster_) {
        paintPixelShape(painter_, rect, colour, radius, frameWidth);
        return;
    }
    const double inset = frameWidth / 2;
    const QRectF shape = rect.adjusted(inset, inset, -inset, -inset);
    const double corner = std::min({radius - inset, shape.width() / 2, shape.height() / 2});
    painter_.setPen(frameWidth > 0 ? QPen(colour, frameWidth) : QPen(Qt::NoPen));
    painter_.setBrush(frameWidth > 0 ? QBrush() : QBrush(colour));
    if (corner > 0.5)
        painter_.drawRoundedRect(shape, corner, corner);
    else
        painter_.drawRect(shape);
}

void Canvas::fill(const QRectF& rect, const QColor& colour, double radius) {
    roundedShape(rect, colour, radius, 0);
}

void Canvas::frame(const QRectF& rect, const QColor& colour, double radius, double width) {
    roundedShape(rect, colour, radius, width);
}

void Canvas::dashedFrame(const QRectF& rect, const QColor& colour, double radius) {
    constexpr double kDash = 5;
    constexpr double kPeriod = 9;
    const auto dashesAlong = [&](double from, double to, auto draw) {
        const int count = std::max(1, static_cast<int>((to - from + kPeriod - kDash) / kPeriod));
        const double step = count > 1 ? (to - from - kDash) / (count - 1) : 0;
        for (int dash = 0; dash < count; ++dash)
            draw(from + dash * step);
    };
    dashesAlong(rect.left() + radius / 2, rect.right() - radius / 2, [&](double x) {
        fill({x, rect.top(), kDash, 1}, colour);
        fill({x, rect.bottom() - 1, kDash, 1}, colour);
    });
    dashesAlong(rect.top() + radius / 2, rect.bottom() - radius / 2, [&](double y) {
        fill({rect.left(), y, 1, kDash}, colour);
        fill({rect.right() - 1, y, 1, kDash}, colour);
    });
}

void Canvas::card(const QRectF& rect) {
    if (theme_.paper) {
        fill({rect.topLeft(), QSizeF(rect.width(), 0.6)}, theme_.outline);
        return;
    }
    fill(rect, theme_.surface, kCardRadius);
    frame(rect, theme_.border, kCardRadius);
}

void Canvas::hatch(const QRectF& rect, const QColor& colour) {
    if (rect.width() <= 0 || rect.height() <= 0)
        return;
    if (raster_) {
        paintPixelHatch(painter_, rect, colour, kHatchSpacing);
        return;
    }
    // Lines x + y = sum, cut to the rectangle here since Qt's SVG writer cannot clip.
    QPainterPath lines;
    const auto first = static_cast<int>(std::ceil((rect.left() + rect.top()) / kHatchSpacing));
    for (int index = first; index * kHatchSpacing < rect.right() + rect.bottom(); ++index) {
        const double sum = index * kHatchSpacing;
        const double fromX = std::max(rect.left(), sum - rect.bottom());
        const double toX = std::min(rect.right(), sum - rect.top());
        lines.moveTo(fromX, sum - fromX);
        lines.lineTo(toX, sum - toX);
    }
    painter_.strokePath(lines, QPen(colour, 1, Qt::SolidLine, Qt::FlatCap));
}

void Canvas::line(QPointF from, QPointF to, const QColor& colour, double width) {
    const QRectF box = QRectF(from, to).normalized();
    // Whole pixels, or snapping would make equal lines differ.
    if (raster_)
        width = std::max(1.0, std::round(width / pixelSize() - 0.15)) * pixelSize();
    if (box.width() < 0.01) {
        fill({box.left() - width / 2, box.top(), width, box.height()}, colour);
    } else if (box.height() < 0.01) {
        fill({box.left(), box.top() - width / 2, box.width(), width}, colour);
    } else {
        painter_.setPen(QPen(colour, width, Qt::SolidLine, Qt::RoundCap));
        painter_.drawLine(from, to);
    }
}

void Canvas::arrow(QPointF from, QPointF to, const QColor& colour, double width) {
    const double length = QLineF(from, to).length();
    if (length < 1)
        return;
    const QPointF back = (from - to) / length * std::min(length, 2.5 + 1.6 * width);
    const QPointF across(-back.y() * 0.75, back.x() * 0.75);
    line(from, to + back * 0.8, colour, width);
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(colour);
    const std::array head{to, to + back + across, to + back - across};
    painter_.drawConvexPolygon(head.data(), head.size());
}

void Canvas::stroke(const QPainterPath& path, const QColor& colour, double width) {
    if (!raster_ || colour.alpha() < 255) {
        painter_.strokePath(path, QPen(colour, width, Qt::SolidLine, Qt::FlatCap, Qt::BevelJoin));
        return;
    }
    // Qt draws single lines many times faster than it fills a long, flat curve's outline.
    std::vector<QLineF> pieces;
    for (const QPolygonF& points : path.toSubpathPolygons()) {
        for (qsizetype index = 1; index < points.size(); ++index)
            pieces.emplace_back(points[index - 1], points[index]);
    }
    painter_.setPen(QPen(colour, width, Qt::SolidLine, Qt::SquareCap));
    painter_.drawLines(pieces.data(), static_cast<int>(pieces.size()));
}

void Canvas::dot(QPointF centre, double radius, const QColor& colour) {
    fill({centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius}, colour, radius);
}

void Canvas::drawTextAt(QPointF baseline, const QString& text, TypeStyle style,
                        const QColor& colour) {
    const int key = keyOf(style);
    if (key != currentFont_) {
        if (!fonts_.contains(key))
            fonts_.insert(key, fontFor(style));
        painter_.setFont(fonts_.value(key));
        currentFont_ = key;
    }
    painter_.setPen(colour);
    painter_.drawText(baseline, text);
}

void Canvas::record(const QRectF& line, const QString& text, TypeStyle style, bool elided) {
    if (log_ == nullptr)
        return;
    const double height = style.pixels * kCapitalHeight;
    log_->push_back(
        {{line.left(), line.center().y() - height / 2, line.width(), height}, text, elided});
}

double Canvas::label(const QRectF& rect, const QString& text, TypeStyle style, const QColor& colour,
                     Qt::Alignment alignment) {
    if (theme_.paper)
        style.pixels = std::max(style.pixels, Theme::kSmallestPaperPixels);
    const bool fits = widthOf(text, style) <= rect.width() + 0.01;
    const QString shown = fits ? text : elidedTo(text, style, rect.width());
    if (shown.isEmpty())
        return 0;
    const double width = widthOf(shown, style);
    const double left = alignedLeft(rect, width, alignment);
    drawTextAt({left, baselineIn(rect, style)}, shown, style, colour);
    record({left, rect.top(), width, rect.height()}, shown, style, !fits);
    return width;
}

double Canvas::figures(const QRectF& rect, const QString& text, TypeStyle style,
                       const QColor& colour, Qt::Alignment alignment) {
    const double digit = widthOf("0", style);
    const auto advanceOf = [&](QChar character) {
        return character.isDigit() ? digit : widthOf(character, style);
    };
    double width = 0;
    for (const QChar character : text)
        width += advanceOf(character);
    // On paper nothing changes, and a number should stay one piece of text.
    if (!raster_ || width > rect.width())
        return label(rect, text, style, colour, alignment);

    double x = alignedLeft(rect, width, alignment);
    record({x, rect.top(), width, rect.height()}, text, style, false);
    for (const QChar character : text) {
        const double advance = advanceOf(character);
        drawTextAt({x + (advance - widthOf(character, style)) / 2, baselineIn(rect, style)},
                   character, style, colour);
        x += advance;
    }
    return width;
}

void Canvas::fittedLabel(const QRectF& rect, const QString& text, TypeStyle style,
                         const QColor& colour) {
    // Enlarged pictures can afford smaller type.
    const int smallest = theme_.paper                             ? Theme::kSmallestPaperPixels
                         : painter_.worldTransform().m11() >= 1.5 ? kSmallestLegiblePixels - 1
                                                                  : kSmallestLegiblePixels;
    style.pixels = std::min(std::max(style.pixels, smallest),
                            static_cast<int>((rect.height() - 3) / kCapitalHeight));
    for (; style.pixels >= smallest; --style.pixels) {
        if (widthOf(text, style) <= rect.width() - 1.5) {
            label(rect, text, style, colour, Qt::AlignHCenter);
            return;
        }
    }
}

void Canvas::pill(const QRectF& rect, const QString& text, const QColor& colour) {
    if (!theme_.paper)
        fill(rect, theme_.tint(colour, theme_.isDark() ? 0.2 : 0.13),
             std::min(rect.height() / 2, 10.0));
    fittedLabel(rect.adjusted(2, 0, -2, 0), text, type::kLabel, colour);
}

} // namespace warpscope
