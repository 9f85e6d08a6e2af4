#include "views/export/markup.h"

#include <fmt/format.h>

#include <cmath>

namespace warpscope {

std::string escapedMarkup(const QString& text) {
    QString allowed = text;
    for (QChar& character : allowed) {
        const char16_t code = character.unicode();
        if ((code < ' ' && code != '\t' && code != '\n') || code >= 0xfffe)
            character = QChar::ReplacementCharacter;
    }
    return allowed.toHtmlEscaped().toStdString();
}

std::string markupNumber(double value) {
    const double rounded = std::isfinite(value) ? std::round(value * 100) / 100 : 0;
    return rounded == 0 ? "0" : fmt::format("{}", rounded);
}

std::string markupColor(const QColor& color) {
    return fmt::format("#{:06x}", color.rgb() & 0xffffffU);
}

} // namespace warpscope
