#include "model/base/threads.h"
#include "tests/support/test.h"

#include <thread>

using namespace warpscope;

class ThreadsTest : public QObject {
    Q_OBJECT

    static int framesOfOneKb(int depth) {
        std::array<volatile char, 1024> frame{};
        frame.back() = 1;
        return depth == 0 ? 0 : framesOfOneKb(depth - 1) + frame.back();
    }

private slots:
    void theStackIsDeepWhateverTheDefault() {
#ifdef __GLIBC__
        pthread_attr_t usual;
        pthread_attr_t asOnMacOs;
        pthread_getattr_default_np(&usual);
        pthread_attr_init(&asOnMacOs);
        pthread_attr_setstacksize(&asOnMacOs, 512 << 10);
        pthread_setattr_default_np(&asOnMacOs);
        const QScopeGuard restore([&] { pthread_setattr_default_np(&usual); });
#endif
        int reached = 0;
        {
            const DeepThread thread([&](const std::stop_token&) { reached = framesOfOneKb(4096); });
        }
        QCOMPARE(reached, 4096);
    }

    void itIsAskedToStopAndAwaited() {
        bool ended = false;
        {
            const DeepThread thread([&](const std::stop_token& stop) {
                while (!stop.stop_requested())
                    std::this_thread::yield();
                ended = true;
            });
        }
        QVERIFY(ended);
    }
};

WARPSCOPE_TEST(ThreadsTest)
#include "threads_test.moc"
