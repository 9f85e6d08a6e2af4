#include "views/export/svg_shapes.h"

#include "views/export/markup.h"

#include <QFontInfo>
#include <QLinearGradient>

#include <fmt/format.h>

#include <cmath>
#include <optional>

namespace warpscope {
namespace {

bool sameOutline(const QPainterPath& first, const QPainterPath& second) {
    if (first.elementCount() != second.elementCount())
        return false;
    for (int index = 0; index < first.elementCount(); ++index) {
        const QPainterPath::Element element = first.elementAt(index);
        const QPointF apart = QPointF(element) - QPointF(second.elementAt(index));
        if (element.type != second.elementAt(index).type || apart.manhattanLength() > 0.005)
            return false;
    }
    return true;
}

/// Nothing unless the path is a rectangle.
std::optional<double> cornerRadiusOf(const QPainterPath& path, const QRectF& bounds) {
    // QPainterPath starts a rounded rectangle on its left side, where the corner begins.
    const double radius = path.elementAt(0).y - bounds.top();
    QPainterPath rectangle;
    rectangle.addRoundedRect(bounds, radius, radius);
    return sameOutline(path, rectangle) ? std::optional(radius) : std::nullopt;
}

std::string svgPathData(const QPainterPath& path) {
    constexpr std::string_view kCommands = "MLC "; // By QPainterPath::ElementType.
    std::string data;
    QPointF start;
    for (int index = 0; index < path.elementCount(); ++index) {
        const QPainterPath::Element element = path.elementAt(index);
        data += kCommands[element.type] + markupNumber(element.x) + ' ' + markupNumber(element.y);
        const bool last = index + 1 == path.elementCount() || path.elementAt(index + 1).isMoveTo();
        if (element.isMoveTo())
            start = element;
        else if (last && start == element)
            data += 'Z';
    }
    return data;
}

std::string svgDashes(const QPen& pen, double width) {
    std::string lengths;
    for (const double length : pen.dashPattern())
        lengths += (lengths.empty() ? "" : " ") + markupNumber(length * width);
    return lengths.empty() ? "" : fmt::format(R"( stroke-dasharray="{}")", lengths);
}

std::string svgMatrix(const QTransform& transform) {
    return fmt::format("matrix({:.5g} {:.5g} {:.5g} {:.5g} {} {})", transform.m11(),
                       transform.m12(), transform.m21(), transform.m22(),
                       markupNumber(transform.dx()), markupNumber(transform.dy()));
}

} // namespace

std::string svgAttribute(std::string_view name, double value) {
    return fmt::format(R"( {}="{}")", name, markupNumber(value));
}

std::string svgOpenShape(const QPainterPath& path) {
    const QRectF bounds = path.controlPointRect();
    const auto radius = bounds.isEmpty() ? std::nullopt : cornerRadiusOf(path, bounds);
    if (!radius)
        return fmt::format(R"(<path d="{}"{})", svgPathData(path),
                           path.fillRule() == Qt::WindingFill ? R"( fill-rule="nonzero")" : "");
    return "<rect" + svgAttribute("x", bounds.x()) + svgAttribute("y", bounds.y()) +
           svgAttribute("width", bounds.width()) + svgAttribute("height", bounds.height()) +
           (*radius > 0 ? svgAttribute("rx", *radius) : "");
}

std::string svgPaint(std::string_view property, const QColor& colour, double opacity) {
    opacity *= colour.alphaF();
    return fmt::format(R"( {}="{}"{})", property, markupColor(colour),
                       opacity < 0.995 ? svgAttribute(fmt::format("{}-opacity", property), opacity)
                                       : "");
}

std::string svgStroke(const QPen& pen, double scale, double opacity) {
    const double width = pen.isCosmetic() ? std::max(pen.widthF(), 1.0) : pen.widthF() * scale;
    std::string attributes = svgPaint("stroke", pen.color(), opacity) + svgDashes(pen, width);
    if (std::abs(width - 1) > 0.005)
        attributes += svgAttribute("stroke-width", width);
    if (pen.capStyle() != Qt::FlatCap)
        attributes += fmt::format(R"( stroke-linecap="{}")",
                                  pen.capStyle() == Qt::RoundCap ? "round" : "square");
    if (pen.joinStyle() == Qt::RoundJoin)
        attributes += R"( stroke-linejoin="round")";
    return attributes;
}

std::string svgTransform(const QTransform& transform) {
    return fmt::format(R"( transform="{}")", svgMatrix(transform));
}

std::string svgGradientBody(const QLinearGradient& gradient, const QTransform& transform) {
    std::string body =
        svgAttribute("x1", gradient.start().x()) + svgAttribute("y1", gradient.start().y()) +
        svgAttribute("x2", gradient.finalStop().x()) + svgAttribute("y2", gradient.finalStop().y());
    if (gradient.coordinateMode() == QGradient::LogicalMode)
        body += fmt::format(R"( gradientUnits="userSpaceOnUse" gradientTransform="{}")",
                            svgMatrix(transform));
    body += '>';
    for (const auto& [offset, colour] : gradient.stops())
        body += fmt::format(R"(<stop{} stop-color="{}"{}/>)", svgAttribute("offset", offset),
                            markupColor(colour), svgAttribute("stop-opacity", colour.alphaF()));
    return body;
}

std::string svgFontFamilies(const QFont& font) {
    const QFontInfo used(font);
    QString family = used.family();
    family.remove('\'').remove('\\');
    const bool mono = font.styleHint() == QFont::Monospace || used.fixedPitch();
    return fmt::format("'{}',{}", escapedMarkup(family),
                       mono ? "Menlo,Consolas,monospace" : "Helvetica,Arial,sans-serif");
}

} // namespace warpscope
