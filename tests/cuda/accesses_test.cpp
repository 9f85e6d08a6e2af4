#include "tests/support/scenarios.h"

#include <fmt/ranges.h>

using namespace warpscope;

class AccessesTest : public QObject {
    Q_OBJECT

    /// "a[i] global load 4 x1 = 4": width, requests and transactions of each site, sorted.
    static QString sitesOf(const warpscope::Run& run) {
        QStringList lines;
        for (const auto& [site, tally] : run.report.launches.at(0).sites)
            if (tally.demand.requests > 0)
                lines << QString::fromStdString(fmt::format(
                    "{} {} {}{} {} x{} = {}", site.text, nameOf(site.space), nameOf(site.op),
                    site.cacheOp == CacheOp::Default ? "" : std::string(".") + nameOf(site.cacheOp),
                    site.bytes, tally.demand.requests, tally.demand.transactions));
        lines.sort();
        return lines.join("; ");
    }

    static QString inKernel(const QString& body) {
        return "__global__ void k(float* a, int n) { int t = threadIdx.x; " + body +
               " }\n//@ block 32\n//@ grid 1";
    }

private slots:
    void accessesAreAsWritten_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("sites");
        const auto row = [](const char* name, const QString& text, const char* sites) {
            QTest::newRow(name) << text << sites;
        };
        row("a bare expression loads", "a[tid]", "a[tid] global load 4 x1 = 4");
        row("an assignment only stores", "a[i] = b[idx] = 0",
            "a[i] global store 4 x1 = 4; b[idx] global store 4 x1 = 4");
        row("a compound assignment does both", "a[lane] += 1;",
            "a[lane] global load 4 x1 = 4; a[lane] global store 4 x1 = 4");
        row("nothing is merged", "a[0] + a[0]",
            "a[0] global load 4 x1 = 1; a[0] global load 4 x1 = 1");
        row("sizeof and & do not load", "float* p = &a[sizeof(b[0])]; *p",
            "*p global load 4 x1 = 1");
        row("threadIdx alone", "a[2 * threadIdx]", "a[2 * threadIdx] global load 4 x1 = 8");
        row("local by name", "myLOCAL[0]", "myLOCAL[0] local load 4 x1 = 4");
        row("shared by name", "smem[2 * tid] = 0", "smem[2 * tid] shared store 4 x1 = 2");
        row("constant by name", "Consts[tid % 4]", "Consts[tid % 4] constant load 4 x1 = 4");
        row("an index array holds ints", "a[at[tid] % 8]",
            "a[at[tid] % 8] global load 4 x1 = 1; at[tid] global load 4 x1 = 4");
        row("so does one under an integer operator", "bits[tid] |= 1",
            "bits[tid] global load 4 x1 = 4; bits[tid] global store 4 x1 = 4");
        row("rows of 32", "tile[tid][0] = 0", "tile[tid][0] shared store 4 x1 = 32");
        row("a declaration beats the name", "double* tile; tile[tid]",
            "tile[tid] global load 8 x1 = 8");
        row("declared constant", "__constant__ float k[9]; k[3]", "k[3] constant load 4 x1 = 1");
        row("a constant sizes a definition", "const int N = 9; __constant__ float k[N]; k[tid % N]",
            "k[tid % N] constant load 4 x1 = 9");
        row("a snippet's array is local", "float v[4]; v[1] = 0", "v[1] local store 4 x1 = 4");
        row("an unknown name is 1", "a[tid * stride]", "a[tid * stride] global load 4 x1 = 4");
        row("a loop's own i", "for (int i = 0; i < 3; i++) a[i]; b[i]",
            "a[i] global load 4 x3 = 3; b[i] global load 4 x1 = 4");
        row("undeclared counter", "for (k = 0; k < 2; k++) sum += a[k]",
            "a[k] global load 4 x2 = 2");
        row("a snippet reads buffers", "//@ buffer int at[32] = i * 8\na[at[i]]",
            "a[at[i]] global load 4 x1 = 32; at[i] global load 4 x1 = 4");
        row("pasted from a slide", "a[31\u00A0\u2212\u00A0tid + \u2018a\u2019 \u2013 97]",
            "a[31\u00A0\u2212\u00A0tid + \u2018a\u2019 \u2013 97] global load 4 x1 = 4");
        row("float4 is one request", "float4* v; v[tid]", "v[tid] global load 16 x1 = 16");
        row("float3 is three", "float3* v; v[tid]", "v[tid] global load 4 x3 = 36");
        row("double4 is two", "double4* v; v[tid] = {}", "v[tid] global store 16 x2 = 64");
        row("a member is one word", "struct P { float x, y; }; P* p; p[i].y",
            "p[i].y global load 4 x1 = 8");
        row("an aligned struct", "struct __align__(8) P { float x, y; }; P* p; p[i]",
            "p[i] global load 8 x1 = 8");
        row("one site when inlined twice",
            "__device__ float at(float* p) { return p[0]; }\nfloat* a; at(a) + at(a + 8)",
            "p[0] global load 4 x2 = 2");
        row("a macro's use names the site", "#define A(r) a[(r) * 8]\n1 + A(tid)",
            "A(tid) global load 4 x1 = 32");
        row("only the chosen side loads", "tid < 8 ? a[tid] : b[0]",
            "a[tid] global load 4 x1 = 1; b[0] global load 4 x1 = 1");
        row("cache operators", "__stcg(b + i, __ldg(&a[i]))",
            "__ldg(&a[i]) global load.nc 4 x1 = 4; __stcg(b + i, __ldg(&a[i])) global store.cg 4 "
            "x1 = 4");
        row("volatile", "volatile float* a; a[0]", "a[0] global load.volatile 4 x1 = 1");
        row("const restrict", "const float* __restrict__ a; a[0]", "a[0] global load.nc 4 x1 = 1");
        row("a cache line", "a[0]\n//@ cache a cg", "a[0] global load.cg 4 x1 = 1");
        row("an unused atomic", "atomicAdd(&a[tid], 1)",
            "atomicAdd(&a[tid], 1) global reduce 4 x1 = 4");
        row("printf loads", R"(printf("%f\n", a[0]))", "a[0] global load 4 x1 = 1");
        row("unrolled indices",
            inKernel("float v[4]; for (int k = 0; k < 4; ++k) { int j = 3 - k; v[j] = t; } a[0] = "
                     "v[2];"),
            "a[0] global store 4 x1 = 1");
        row("an index by thread", inKernel("float v[32]; v[t] = 0;"), "v[t] local store 4 x1 = 32");
        row("a count by parameter",
            inKernel("float v[2]; for (int k = 0; k < n / 512; ++k) v[k] = 0;"),
            "v[k] local store 4 x2 = 8");
        row("unroll 1",
            inKernel("float v[2];\n#pragma unroll 1\nfor (int k = 0; k < 2; ++k) v[k] = 0;"),
            "v[k] local store 4 x2 = 8");
        row("an index by branch", inKernel("float v[2]; int k = 0; if (n > 0) k = 1; v[k] = 0;"),
            "v[k] local store 4 x1 = 4");
        row("an index by break",
            inKernel("float v[4]; int k = 0; for (; k < 3; ++k) if (n > 0) break; v[k] = 0;"),
            "v[k] local store 4 x1 = 4");
        row("an address that is taken", inKernel("float x; float* p = &x; *p = 1; a[0] = x;"),
            "a[0] global store 4 x1 = 1");
    }

    void accessesAreAsWritten() {
        QFETCH(QString, text);
        QFETCH(QString, sites);
        const warpscope::Run run = simulate(test::scenarioOf(text));
        QCOMPARE(test::listed(run.diagnostics, Severity::Error), "");
        QCOMPARE(sitesOf(run), sites);
    }

    void aSiteCoversTheWholeAccessInBytes() {
        const Translation translation =
            test::translated(test::scenarioOf("float2* p;\n/* é */ p[i].x = 0"));
        QVERIFY((translation.program.launches[0].kernel->sites.at(0).range ==
                 SourceRange{2, 10, 2, 16}));
    }

    void sharedArraysAreLaidOutInOrderAndAligned() {
        const Translation translation =
            test::translated(test::scenarioOf("__shared__ char c[3]; extern __shared__ int rest[]; "
                                              "__shared__ double d[2][5]; c[0]; rest[0]; d[0][0]"));
        QStringList places;
        for (const ir::Array& array : translation.program.arrays)
            places << QString::fromStdString(fmt::format(
                "{}@{}[{}]", array.info.name, array.info.base, fmt::join(array.info.extents, ",")));
        QCOMPARE(places.join(' '), "c@0[3] rest@96[] d@8[2,5]");
    }
};

WARPSCOPE_TEST(AccessesTest)
#include "accesses_test.moc"
