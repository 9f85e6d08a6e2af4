#include "views/export/offscreen_application.h"

#include "views/theme/built_in_fonts.h"

#include <QApplication>

#include <cstdio>

namespace warpscope {
namespace {

/// On a server Qt remarks on the desktop that is missing, which no export needs.
void printUnlessAboutDesktop(QtMsgType, const QMessageLogContext&, const QString& message) {
    if (!message.startsWith("QStandardPaths:"))
        std::fprintf(stderr, "%s\n", qPrintable(message));
}

} // namespace

OffscreenApplication::OffscreenApplication() {
    if (QCoreApplication::instance() != nullptr)
        return;
    // A file must not depend on the desktop that made it, and a theme plugin may want a display.
    for (const char* variable : {"QT_QPA_PLATFORMTHEME", "QT_STYLE_OVERRIDE", "QT_SCALE_FACTOR",
                                 "QT_SCREEN_SCALE_FACTORS", "QT_FONT_DPI", "SESSION_MANAGER"})
        qunsetenv(variable);
#ifndef Q_OS_WIN // There the offscreen platform has no fonts, and the native one always starts.
    qputenv("QT_QPA_PLATFORM", "offscreen");
#endif
    qInstallMessageHandler(printUnlessAboutDesktop);
    QApplication::setDesktopSettingsAware(false);

    static int argumentCount = 1;
    static char name[] = "warpscope";
    static char* arguments[] = {name, nullptr};
    application_ = std::make_unique<QApplication>(argumentCount, arguments);
    addBuiltInFonts();
}

OffscreenApplication::~OffscreenApplication() = default;

} // namespace warpscope
