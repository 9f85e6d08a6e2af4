#include "app/window/run_window.h"

#include <QApplication>
#include <QMainWindow>

namespace warpscope {

int runWindow(int& argc, char** argv, const WindowStart& /*start*/) {
    const QApplication application(argc, argv);
    QMainWindow window;
    window.show();
    return QApplication::exec();
}

} // namespace warpscope
