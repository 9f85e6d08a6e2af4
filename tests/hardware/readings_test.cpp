// Whole kernels, as written, against profilers. scripts/accuracy checks them as compiled.

#include "model/simulation/counts/counter_names.h"
#include "tests/hardware/readings.h"

using namespace warpscope;
using namespace warpscope::test;

class ReadingsTest : public QObject {
    Q_OBJECT

private slots:
    void publishedReadingsAreReproduced_data() {
        QTest::addColumn<QJsonObject>("reading");
        for (const auto& reading : readingsIn("published/cases.json")) {
            if (!reading.toObject()["disputed"].toBool())
                addReading(reading.toObject());
        }
    }

    void publishedReadingsAreReproduced() {
        QFETCH(QJsonObject, reading);
        const Run run = simulate(scenarioOfReading("published", reading));
        QVERIFY2(!run.failed(), run.failed() ? run.diagnostics.back().message.c_str() : "");
        const auto metrics = profilerMetrics(run.machine, run.report);
        const QJsonObject expected = reading["readings"].toObject();
        for (const QString& name : expected.keys()) {
            QVERIFY2(metrics.contains(name.toStdString()), qPrintable(name));
            const double ours = metrics.at(name.toStdString());
            QVERIFY2(std::abs(ours / expected[name].toDouble() - 1) <= 0.01,
                     qPrintable(QString("%1 is %2").arg(name).arg(ours)));
        }
    }

    void h100KernelsMakeTheMeasuredGlobalAccesses_data() {
        QTest::addColumn<QJsonObject>("reading");
        for (const auto& reading : readingsIn("kernels/expected.json")) {
            // It has inline PTX.
            if (reading.toObject()["file"] != "ldmatrix_tile.cu")
                addReading(reading.toObject());
        }
    }

    /// The compiler leaves these kernels' global accesses alone, and merges shared ones.
    void h100KernelsMakeTheMeasuredGlobalAccesses() {
        QFETCH(QJsonObject, reading);
        const Run run = simulate(scenarioOfReading("kernels", reading), {.exact = true});
        QVERIFY2(!run.failed(), run.failed() ? run.diagnostics.back().message.c_str() : "");
        auto counters = namedCounters(run.report.counters());
        const QJsonObject exact = reading["exact"].toObject();
        for (const char* name : {"global.load.requests", "global.load.sectors",
                                 "global.store.requests", "global.store.sectors"})
            QCOMPARE(static_cast<qint64>(counters[name]), exact[name].toInteger());
    }
};

WARPSCOPE_TEST(ReadingsTest)
#include "readings_test.moc"
