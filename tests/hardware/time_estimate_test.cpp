// scripts/accuracy holds the times themselves to the H100's.

#include "model/explain/time_estimate.h"
#include "tests/hardware/readings.h"

using namespace warpscope;
using namespace warpscope::test;

class TimeEstimateTest : public QObject {
    Q_OBJECT

    static std::vector<int> loadsInFlight(const std::string& body) {
        const Run run =
            simulate({"__global__ void k(int* a, int* b, int* c) { int t = threadIdx.x, s = 0;" +
                      body + "c[t] = s; }\n//@ compiler builtin"});
        std::vector<int> counts;
        for (const SiteReport& report : run.report.launches.at(0).sites) {
            if (report.site.op == Op::Load)
                counts.push_back(report.site.loadsInFlight);
        }
        return counts;
    }

private slots:
    void theBottleneckIsNamed_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QJsonObject>("defines");
        QTest::newRow("DRAM") << "kernels/strided_copy.cu" << QJsonObject{{"STRIDE", 32}};
        QTest::newRow("L2") << "kernels/transpose_naive.cu" << QJsonObject{};
        QTest::newRow("L1 and banks") << "kernels/transpose_tiled.cu" << QJsonObject{};
        QTest::newRow("latency") << "kernels/working_set.cu" << QJsonObject{};
        QTest::newRow("instruction issue")
            << "calibration/update_in_place.cu" << QJsonObject{{"BLOCK", 32}, {"N", 1 << 20}};
    }

    void theBottleneckIsNamed() {
        QFETCH(QString, file);
        QFETCH(QJsonObject, defines);
        const Run run = simulate(scenarioOfReading(".", {{"file", file}, {"defines", defines}}));
        QCOMPARE(nameOf(estimateTime(run.machine, run.report).bottleneck), QTest::currentDataTag());
    }

    void anAddDoesOneFlopForEightBytesRead() {
        const Run run = simulate(scenarioOfReading("kernels", {{"file", "add.cu"}}));
        QCOMPARE(estimateTime(run.machine, run.report).flopPerByte(), 0.125);
        // NVIDIA quotes 67 TFLOPS for the H100 SXM.
        QCOMPARE(std::lround(rooflineOf(*run.machine.gpu).peakFlopsPerSecond / 1e12), 67);
    }

    void onlyIndependentLoadsOverlap() {
        QCOMPARE(loadsInFlight("s = a[t] + b[t];"), (std::vector{2, 2}));
        QCOMPARE(loadsInFlight("s = a[b[t]];"), (std::vector{1, 1}));
        QCOMPARE(loadsInFlight("c[t] = a[t]; s = b[t];"), (std::vector{1, 1}));
        QCOMPARE(loadsInFlight("for (int k = 0; k < 64; ++k) s += a[k];"), std::vector{16});
        QCOMPARE(loadsInFlight("for (int k = 0; k < 64; ++k) s = a[s];"), std::vector{1});
        QCOMPARE(loadsInFlight("for (int k = t; k < 999; k += blockDim.x) s += a[k];"),
                 std::vector{1});
    }

    void timesAreWrittenInAReadableUnit() {
        QCOMPARE(formatSeconds(6.44e-6), "6.4 µs");
        QCOMPARE(formatSeconds(0.1234), "123 ms");
    }
};

WARPSCOPE_TEST(TimeEstimateTest)
#include "time_estimate_test.moc"
