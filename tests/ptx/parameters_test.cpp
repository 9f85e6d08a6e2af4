// Structs that are passed by value. ptxas 13.0 reports a stack frame for just the kernels that have
// local accesses here. On an H200, 32 different indices made 32 requests of the constant cache.

#include "tests/ptx/both_front_ends.h"

using namespace warpscope;
using namespace warpscope::test;

class ParametersTest : public WithBothFrontEnds {
    Q_OBJECT

    static Run runWithTable(const QString& parameters, const QString& body) {
        return run(QString(R"(
struct Table { int n; float c[64]; __device__ float at(int i) const { return c[i]; } };
__device__ float byValue(Table t, int i) { return t.c[i]; }
__device__ float byPointer(const float* c, int i) { return c[i]; }
__global__ void k(float* y, const float** keep, %1) { int i = threadIdx.x; %2 }
//@ grid 1
//@ block 32
)")
                       .arg(parameters, body));
    }

private slots:
    void oneThatIsOnlyReadStaysInConstantMemory_data() {
        QTest::addColumn<QString>("parameters");
        QTest::addColumn<QString>("body");
        QTest::addColumn<int>("addresses");
        QTest::newRow("by lane") << "Table p"
                                 << "y[i] = p.c[i];" << 32;
        QTest::newRow("by warp") << "Table p"
                                 << "y[i] = p.c[i / 32];" << 1;
        QTest::newRow("fixed") << "Table p"
                               << "y[i] = p.c[3] + p.n;" << 0;
        QTest::newRow("method") << "const Table p"
                                << "y[i] = p.at(i % 4);" << 4;
        QTest::newRow("by value") << "Table p"
                                  << "y[i] = byValue(p, i);" << 32;
        QTest::newRow("by pointer") << "Table p"
                                    << "y[i] = byPointer(p.c + 1, i);" << 32;
        QTest::newRow("copy") << "Table p"
                              << "Table q = p; y[i] = q.c[i];" << 32;
        QTest::newRow("either") << "Table p, Table q"
                                << "y[i] = (i & 1 ? p.c : q.c)[i];" << 32;
        QTest::newRow("grid constant") << "const __grid_constant__ Table p"
                                       << "y[i] = p.c[i];" << 32;
    }

    void oneThatIsOnlyReadStaysInConstantMemory() {
        QFETCH(QString, parameters);
        QFETCH(QString, body);
        QFETCH(int, addresses);
        const Run result = runWithTable(parameters, body);
        QCOMPARE(errorsOf(result), "");
        QCOMPARE(result.report.counters().of(Space::Local).demand.requests, 0U);
        QCOMPARE(result.report.launches.at(0).shape.localBytes, 0U);
        QCOMPARE(counterOf(result, "constant.load.transactions"), std::uint64_t(addresses));
    }

    void oneThatIsWrittenOrEscapesIsCopied() {
        for (const char* body : {"p.c[3] = 1; y[i] = p.c[i];", "p.c[i] = 1; y[i] = p.c[p.n];",
                                 "keep[0] = p.c; y[i] = keep[i / 32][i];"}) {
            const Run result = runWithTable("Table p", body);
            QCOMPARE(errorsOf(result), "");
            QVERIFY2(counterOf(result, "local.store.requests") > 0, body);
            QCOMPARE(result.report.launches.at(0).shape.localBytes, 260U);
        }
    }

    void aGridConstantIsNeverCopied() {
        const Run result =
            runWithTable("const __grid_constant__ Table p", "keep[0] = p.c; y[i] = p.c[i];");
        QCOMPARE(errorsOf(result), "");
        QCOMPARE(result.report.launches.at(0).shape.localBytes, 0U);
    }

    void eachLaunchReadsItsOwnValues() {
        const Run result = run(R"(
struct Job { float* out[2]; short stride[80]; };
__global__ void k(Job job, int rounds) {
    for (const short* at = job.stride; rounds-- > 0; ++at)
        job.out[blockIdx.x][threadIdx.x * *at] = 0;
}
//@ buffer float a[1024]
//@ buffer float b[1024]
//@ launch k<<<2, 32>>>({{a, b}, {1, 2}}, 2)
//@ launch k<<<2, 32>>>({{b, a}, {8, 0}}, 2)
)");
        QCOMPARE(messagesOf(result, Severity::Warning), "");
        const auto sectorsOf = [&](int launch) {
            return result.report.launches.at(launch).counters().of(Space::Global).demand.sectors;
        };
        QCOMPARE(sectorsOf(0), 2U * (4 + 8));
        QCOMPARE(sectorsOf(1), 2U * (32 + 1));
    }
};

WARPSCOPE_TEST(ParametersTest)
#include "parameters_test.moc"
