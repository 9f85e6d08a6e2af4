#include "views/theme/built_in_fonts.h"

#include <QDir>
#include <QFontDatabase>

namespace warpscope {

void addBuiltInFonts() {
    for (const QFileInfo& font : QDir(":/built-in-fonts").entryInfoList())
        QFontDatabase::addApplicationFont(font.filePath());
}

} // namespace warpscope
