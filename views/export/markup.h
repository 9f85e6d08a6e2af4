#pragma once

#include <QColor>
#include <QString>

#include <string>

namespace warpscope {

/// UTF-8 that is only text in XML or HTML, in an element or an attribute. Characters that XML
/// forbids become the replacement character.
std::string escapedMarkup(const QString& text);
/// With at most two decimals and no trailing zeros, whatever the locale.
std::string markupNumber(double value);
/// "#rrggbb", without the alpha.
std::string markupColor(const QColor& color);

} // namespace warpscope
