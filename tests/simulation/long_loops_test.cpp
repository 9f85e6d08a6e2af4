#include "model/base/diagnostic_codes.h"
#include "tests/simulation/running.h"
#include "tests/support/test.h"

using namespace warpscope;
using namespace warpscope::test;

namespace {

/// The body is line 3.
Run runLoop(const QString& body, const QString& shape, const RunOptions& options = {}) {
    return runText(QString("__global__ void k(float* a, volatile int* flag, int* count) {\n"
                           "int t = threadIdx.x; __shared__ volatile int s;\n%1\n}\n"
                           "//@ buffer float a[1 << 25]\n//@ buffer int flag[512] = 0\n"
                           "//@ buffer int count[1] = 0\n//@ launch k<<<%2>>>(a, flag, count)\n")
                       .arg(body, shape)
                       .toStdString(),
                   options);
}

std::uint64_t storesOf(const Run& run) {
    return run.report.counters().of(Space::Global, Op::Store).demand.requests;
}

} // namespace

class LongLoopsTest : public QObject {
    Q_OBJECT

private slots:
    void endlessLoopsAreProved_data() {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("shape");
        const auto row = [](const char* name, const char* body, const char* shape) {
            QTest::newRow(name) << body << shape;
        };
        row("no exit", "while (true) {}", "1000, 256");
        row("no step", "for (int k = 0; k < t;) a[k] = 0;", "1000, 256");
        row("a step of zero", "for (int k = 0; k < 100; k += t) a[k] = 0;", "1000, 256");
        row("an odd number is never zero", "for (unsigned k = 1; k != 0; k += 2) a[k % 32] = 0;",
            "1000, 256");
        row("unsigned is never negative", "for (unsigned k = 9; k >= 0; --k) a[k % 32] = 0;",
            "1, 32");
        row("a byte never reaches 300", "for (unsigned char k = 0; k < 300; ++k) a[k] = 0;",
            "8, 64");
        row("a float that stops growing", "for (float x = 16777210; x < 2e7f; ++x) a[t] = 0;",
            "8, 64");
        row("a cycle of many states", "for (int k = 1; k != 0; k = k * 3 % 1009) a[k] = 0;",
            "8, 64");
        row("with a barrier", "for (int k = 0; k < 9; k *= 2) { a[t] = 0; __syncthreads(); }",
            "8, 64");
        row("one block of many", "for (int k = 0; k < 4; k += blockIdx.x != 2500) a[k] = 0;",
            "3000, 256");
        row("a flag that nobody sets", "while (flag[0] == 0) {}", "8, 64");
        row("a shared flag behind the barrier",
            "if (t == 0) { while (s == 0) {} } __syncthreads(); s = 1; a[t] = 0;", "8, 64");
        row("blocks that do not all fit",
            "if (t == 0) { atomicAdd(count, 1); while (atomicAdd(count, 0) < 300) {} } "
            "__syncthreads(); a[t] = 0;",
            "300, 1024");
    }

    void endlessLoopsAreProved() {
        QFETCH(QString, body);
        QFETCH(QString, shape);
        const Run run = runLoop(body, shape);
        const auto error =
            std::ranges::find(run.diagnostics, Severity::Error, &Diagnostic::severity);
        QVERIFY2(error != run.diagnostics.end() && error->code == codes::kEndlessLoop,
                 complaintsOf(run).c_str());
        QCOMPARE(error->range.line, 3);
    }

    void aLoopPastTheLimitIsForecastAndNotCalledEndless() {
        const Run run =
            runLoop("for (long long k = 0; k < 1LL << 40; ++k) a[k % 1000] = 0;", "8, 64");
        const QString complaint = QString::fromStdString(complaintsOf(run));
        QVERIFY2(complaint.contains("limit of 10,000,000,000 instructions") &&
                     !complaint.contains("endless"),
                 qPrintable(complaint));
        QVERIFY(storesOf(run) < 10'000'000);
    }

    void oneThreadMayLoopOverSixteenMillionElements() {
        int reports = 0;
        const Run run = runLoop("for (int k = 0; k < 1 << 24; ++k) a[k] = 0;", "1, 1",
                                {.control = {{}, [&](double done) { reports += done > 0.5; }}});
        QCOMPARE(complaintsOf(run), "");
        QCOMPARE(storesOf(run), 1U << 24);
        QVERIFY(run.report.sampled() || reports > 0);
    }

    void aLongLoopMayBranchOnData() {
        const Run run =
            runLoop("for (int k = 0; k < 1 << 19; ++k) if (flag[k % 512] == 0) a[k] = 0;", "1, 1");
        QCOMPARE(complaintsOf(run), "");
        QCOMPARE(storesOf(run), 1U << 19);
    }

    void aWorkQueueRunsToItsEnd() {
        const Run run = runLoop("while (true) { if (t == 0) s = atomicAdd(count, 1); "
                                "__syncthreads(); int job = s; __syncthreads(); if (job >= 300) "
                                "break; for (int k = 0; k < 4096; ++k) a[job * 4096 + k] = 0; }",
                                "100, 64");
        QCOMPARE(complaintsOf(run), "");
        QCOMPARE(storesOf(run), 300U * 2 * 4096);
    }

    void blocksMayWaitForOneThatIsStillWorking() {
        const Run run = runLoop("if (blockIdx.x == 0) { for (int k = 0; k < 500000; ++k) a[k] = 0; "
                                "flag[0] = 1; } else while (flag[0] == 0) {}",
                                "3, 32");
        QCOMPARE(complaintsOf(run), "");
        QCOMPARE(storesOf(run), 500'001U);
    }

    void aLoopWithNoEndInSightCanBeCancelled() {
        std::stop_source source;
        const Control control{source.get_token(), [&](double) { source.request_stop(); }};
        QVERIFY_THROWS_EXCEPTION(Cancelled,
                                 runLoop("for (long long k = 1; k != 0; k = k * 5 + 2) {}", "1, 32",
                                         {.control = control}));
    }
};

WARPSCOPE_TEST(LongLoopsTest)
#include "long_loops_test.moc"
