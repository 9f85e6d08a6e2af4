#pragma once

// Qt's shapes, pens and fonts as SVG. An attribute comes with a space before it.

#include <QFont>
#include <QPainterPath>
#include <QPen>

#include <string>
#include <string_view>

namespace warpscope {

std::string svgAttribute(std::string_view name, double value);
/// An element without its end: a <rect> where the path is one, since editors can resize those.
std::string svgOpenShape(const QPainterPath& path);
/// For "fill" or "stroke", with its opacity.
std::string svgPaint(std::string_view property, const QColor& colour, double opacity);
std::string svgStroke(const QPen& pen, double scale, double opacity);
std::string svgTransform(const QTransform& transform);
/// The attributes and stops of a <linearGradient>, up to its end tag.
std::string svgGradientBody(const QLinearGradient& gradient, const QTransform& transform);
/// The font's own families, and the generic one for readers who lack them.
std::string svgFontFamilies(const QFont& font);

} // namespace warpscope
