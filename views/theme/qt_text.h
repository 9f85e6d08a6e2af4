#pragma once

#include <QString>

#include <filesystem>
#include <string_view>

namespace warpscope {

inline QString qtText(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// For labels and tooltips that take markup, so that a user's text stays text.
inline QString escapedText(std::string_view text) {
    return qtText(text).toHtmlEscaped();
}

inline QString capitalised(QString text) {
    return text.replace(0, 1, text.left(1).toUpper());
}

inline QString qtPath(const std::filesystem::path& path) {
    return QString::fromStdU16String(path.u16string());
}

inline std::filesystem::path stdPath(const QString& path) {
    return path.toStdU16String();
}

} // namespace warpscope
