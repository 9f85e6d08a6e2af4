#include "app/window/run_window.h"

#include "app/window/main_window.h"
#include "app/window/session/log.h"
#include "views/theme/built_in_fonts.h"

#include <QApplication>
#include <QScreen>
#include <QStandardPaths>

namespace warpscope {

int runWindow(int& argc, char** argv, const WindowStart& start) {
    const QApplication application(argc, argv);
    addBuiltInFonts();
    QApplication::setApplicationName("warpscope");
    QApplication::setApplicationVersion(WARPSCOPE_VERSION);
    QApplication::setDesktopFileName("warpscope");

    const QString stateFolder =
        QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation);
    startLog(MainWindow::logPathIn(stateFolder));
    logInfo(std::string("warpscope " WARPSCOPE_VERSION " on Qt ") + qVersion());

    MainWindow window(stateFolder);
    window.start(start);
    // As tall as the screen, it would have no room for its title bar.
    if (window.height() >= window.screen()->availableSize().height())
        window.showMaximized();
    else
        window.show();
    return QApplication::exec();
}

} // namespace warpscope
