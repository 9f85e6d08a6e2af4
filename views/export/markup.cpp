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
    // In whole hundredths, since the player's frames hold millions of numbers.
    const long long hundredths = std::abs(value) < 1e12 ? std::llround(std::abs(value) * 100) : 0;
    std::string text = (value < 0 && hundredths > 0 ? "-" : "") + std::to_string(hundredths / 100);
    if (hundredths % 100 != 0)
        (text += '.') += static_cast<char>('0' + hundredths / 10 % 10);
    if (hundredths % 10 != 0)
        text += static_cast<char>('0' + hundredths % 10);
    return text;
}

std::string markupColor(const QColor& color) {
    return fmt::format("#{:06x}", color.rgb() & 0xffffffU);
}

} // namespace warpscope
