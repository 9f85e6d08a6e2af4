// scripts/accuracy holds the times themselves to the H100's.

#include "model/explain/bottleneck.h"
#include "model/explain/roofline.h"
#include "tests/hardware/readings.h"

using namespace warpscope;
using namespace warpscope::test;

class BottleneckTest : public QObject {
    Q_OBJECT

private slots:
    void theBottleneckAndItsRemedyAreNamed_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QJsonObject>("defines");
        QTest::addColumn<QString>("remedy");
        QTest::newRow("DRAM") << "kernels/strided_copy.cu" << QJsonObject{{"STRIDE", 32}}
                              << "all of each sector";
        QTest::newRow("L2") << "kernels/transpose_naive.cu" << QJsonObject{} << "Coalescing";
        QTest::newRow("L1 and banks")
            << "timing/relax_rows.cu" << QJsonObject{{"PITCH", 36}} << "bank conflicts";
        QTest::newRow("latency") << "timing/one_block_dot.cu" << QJsonObject{} << "131 of 132 SMs";
        QTest::newRow("atomics") << "timing/atomic_total.cu" << QJsonObject{} << "within a warp";
        QTest::newRow("arithmetic") << "timing/logistic_map.cu"
                                    << QJsonObject{{"BLOCKS", 1056}, {"DOUBLES", 1}} << "Floats";
        QTest::newRow("starting blocks")
            << "calibration/update_in_place.cu" << QJsonObject{{"BLOCK", 32}, {"N", 1 << 20}}
            << "Larger blocks";
    }

    void theBottleneckAndItsRemedyAreNamed() {
        QFETCH(QString, file);
        QFETCH(QJsonObject, defines);
        QFETCH(QString, remedy);
        const Run run = simulate(scenarioOfReading(".", {{"file", file}, {"defines", defines}}));
        QCOMPARE(estimateTime(run.machine, run.report).limit(), QTest::currentDataTag());
        const QString said =
            QString::fromStdString(bottleneckOf(run.machine, run.report.launches.at(0)).remedy);
        QVERIFY2(said.contains(remedy), qPrintable(said));
    }

    void localMemoryIsBlamedForItsOwnTraffic() {
        const Run run = simulate(scenarioOfReading("calibration", {{"file", "local_frames.cu"}}));
        QVERIFY(bottleneckOf(run.machine, run.report.launches.at(0)).remedy.find("local memory") !=
                std::string::npos);
    }

    void anAddDoesOneFlopForTwelveBytes() {
        const Run run = simulate(scenarioOfReading("kernels", {{"file", "add.cu"}}));
        const LaunchReport& launch = run.report.launches.at(0);
        QCOMPARE(flopsPerByte(launch.flops, ByteLevel::Requested, launch.counters()), 1.0 / 12);
        // What it writes is still in L2 when it ends.
        QCOMPARE(flopsPerByte(launch.flops, ByteLevel::Dram, launch.counters()), 1.0 / 8);
        // NVIDIA quotes 67 TFLOPS for the H100 SXM.
        QCOMPARE(std::lround(rooflineOf(*run.machine.gpu).peakFlopsPerSecond / 1e12), 67);
    }

    /// 3,352 GB/s at 95% are 12.2 bytes for each of 132 SMs in each of 1,980 million cycles.
    void littlesLawIsBandwidthTimesLatency() {
        QCOMPARE(std::lround(littlesLawOf(*findGpu("sm_90")).bytesToFillDram() / 100), 83);
    }

    void timesAreWrittenInAReadableUnit() {
        QCOMPARE(formatSeconds(6.44e-6), "6.4 µs");
        QCOMPARE(formatSeconds(0.1234), "123 ms");
    }
};

WARPSCOPE_TEST(BottleneckTest)
#include "bottleneck_test.moc"
