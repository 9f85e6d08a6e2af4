// Takes the README's screenshot of the real window. Usage: window_picture OUT.png

#include "app/window/main_window.h"
#include "app/window/run_window.h"
#include "app/window/session/session.h"

#include <QApplication>
#include <QTemporaryDir>
#include <QTest>

using namespace warpscope;

namespace {

constexpr const char* kPicturedScenario = R"(// Every third float
int t = threadIdx.x;
a[t * stride + offset];
//@ param stride = 3 in 1..32
//@ param offset = 8 in 0..32
//@ block 256
//@ arch sm_20
)";

} // namespace

int main(int argc, char** argv) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qputenv("QT_SCALE_FACTOR", "1.25");
    const QApplication application(argc, argv);
    if (argc != 2) {
        qWarning("usage: window_picture OUT.png");
        return 2;
    }
    const QTemporaryDir state;
    MainWindow window(state.path());
    window.start({OpenedInput{.scenario = {kPicturedScenario}, .request = 1}});
    window.resize(1440, 900);
    window.show();
    if (!QTest::qWaitFor([&] { return window.session().run() != nullptr; }))
        return 1;
    // Nested layouts settle one level for each turn of the event loop.
    for (int turn = 0; turn < 20; ++turn)
        QTest::qWait(5);
    return window.grab().save(QApplication::arguments()[1]) ? 0 : 1;
}
