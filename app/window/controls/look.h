#pragma once

#include "views/theme/theme.h"

#include <QIcon>

namespace warpscope {

/// Sets the application's style, font, palette and style sheet.
void applyLook(const Theme& theme);

/// A drawing from resources/icons, in a colour of whichever theme is applied when it is painted.
QIcon themedIcon(const QString& name, QColor Theme::*colour = &Theme::text);

} // namespace warpscope
