#include "model/ptx/compiled_front_end.h"
#include "model/scenario/name_meanings.h"
#include "tests/support/scenarios.h"
#include "tests/support/toolkit.h"

#include <set>

using namespace warpscope;

class GuessesTest : public QObject {
    Q_OBJECT

    /// Lets a kernel be written as "float* a, int n" and a body in which i, x and y are indices.
    static QString kernel(const QString& parameters, const QString& body) {
        const QString i = "int i = blockIdx.x * blockDim.x + threadIdx.x; ";
        const QString plane = "int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * "
                              "blockDim.y + threadIdx.y; ";
        return "__global__ void k(" + parameters + ") { " +
               QString(body).replace("INDEX", i).replace("PLANE", plane) + " }\n";
    }

    /// "grid=4 block=256 n=1024"
    static QString guessesIn(const Outline& outline) {
        QStringList guesses;
        for (const Assumption& each : outline.assumptions)
            guesses << QString::fromStdString(each.name + "=" + each.value);
        return guesses.join(' ');
    }

    static QString sorted(const QString& guesses) {
        QStringList each = guesses.split(' ');
        each.sort();
        return each.join(' ');
    }

    static Run runOf(const QString& text, const QString& flags = {},
                     Compiler compiler = Compiler::Builtin) {
        Scenario scenario = test::scenarioOf(text, flags);
        scenario.overrides.settings.compiler = compiler;
        return simulate(test::withToolkit(scenario));
    }

    static std::vector<std::int32_t> valuesIn(const QString& text, const std::string& name,
                                              std::size_t count) {
        std::vector<std::int32_t> values(count);
        for (const ir::Array& array : test::translated(test::scenarioOf(text)).program.arrays)
            if (array.info.name == name && array.fill)
                array.fill(0, std::as_writable_bytes(std::span(values)));
        return values;
    }

    static std::uint64_t requestsOf(const Run& run, std::string_view array) {
        std::uint64_t requests = 0;
        for (const SiteReport& each : run.report.launches.at(0).sites)
            if (run.report.arrays[each.site.array].name == array)
                requests += each.tally.demand.requests;
        return requests;
    }

    static QString ptxWith(const QString& tuning) {
        return ".version 8.0\n.target sm_80\n.address_size 64\n"
               ".visible .entry k(.param .u64 k_param_0, .param .u32 k_param_1)\n" +
               tuning +
               "\n{ .reg .b32 %r<8>; .reg .b64 %rd<4>; .reg .pred %p;\n"
               "ld.param.u64 %rd1, [k_param_0]; ld.param.u32 %r1, [k_param_1];\n"
               "mov.u32 %r2, %tid.x; mov.u32 %r3, %ctaid.x; mov.u32 %r4, %ntid.x;\n"
               "mad.lo.s32 %r5, %r3, %r4, %r2; setp.ge.s32 %p, %r5, %r1; @%p bra done;\n"
               "mul.wide.s32 %rd2, %r5, 4; add.s64 %rd3, %rd1, %rd2; st.global.b32 [%rd3], %r2;\n"
               "done: ret; }\n";
    }

    static void addKernels() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("guesses");
        const auto row = [](const char* name, const QString& text, const char* guesses) {
            QTest::newRow(name) << text << guesses;
        };
        row("a bound of any name", kernel("float* a, int zork", "INDEX if (i < zork) a[i] = 0;"),
            "grid=4 block=256 zork=1024");
        row("what decides nothing is not on the record",
            kernel("float* a, float alpha, int seed", "a[threadIdx.x] = alpha * seed;"),
            "grid=1 block=256");
        row("a row length of any name",
            kernel("float* a, int n, int q", "INDEX if (i < n) a[i * q] = 0;"),
            "grid=4 block=256 n=1024 q=1024");
        row("a stride between elements",
            kernel("float* a, int stride, int offset", "INDEX a[i * stride + offset] = 0;"),
            "grid=4 block=256 stride=1 offset=0");
        row("a stride between rows",
            kernel("float* a, int stride, int w, int h",
                   "PLANE if (x < w && y < h) a[y * stride + x] = 0;"),
            "grid=64,64 block=16,16 stride=1024 w=1024 h=1024");
        row("a pitch counts bytes",
            kernel("float* a, size_t pitch, int w, int h",
                   "PLANE if (x < w && y < h) ((float*)((char*)a + y * pitch))[x] = 0;"),
            "grid=64,64 block=16,16 pitch=4096 w=1024 h=1024");
        row("a stride holds the rows within it",
            kernel("float* a, int sb, int st, int T, int C",
                   "for (int t = 0; t < T; ++t) for (int c = threadIdx.x; c < C; c += 256) "
                   "a[blockIdx.x * sb + t * st + c] = 0;") +
                "//@ param T = 8\n//@ param C = 512",
            "grid=4 block=256 sb=4096 st=512");
        row("a convolution",
            kernel("float* o, const float* in, int n, int K, int stride",
                   "INDEX if (i >= n) return; float s = 0; for (int j = 0; j < K; ++j) s += in[i "
                   "+ j]; o[i] = s + in[i * stride + 1];"),
            "grid=4 block=256 n=1024 K=3 stride=1");
        row("a window with a stride",
            kernel("float* o, const float* in, int n, int len, int R, int stride, int pad",
                   "INDEX if (i >= n) return; for (int r = 0; r < R; ++r) { int at = i * stride + "
                   "r - pad; if (at >= 0 && at < len) o[i] += in[at]; }"),
            "grid=4 block=256 n=1024 len=1024 R=3 stride=1 pad=1");
        row("the step of a block",
            kernel("float* a, int n", "a[blockIdx.x * 64 + threadIdx.x] = 0;"),
            "grid=16 block=64 n=1024");
        row("a tile that fewer rows of threads walk down",
            kernel("float* a, int width",
                   "int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y; for "
                   "(int j = 0; j < 32; j += 8) a[(y + j) * width + x] = 0;"),
            "grid=32,32 block=32,8 width=1024");
        row("a flat block over a square tile",
            kernel("float* c, int M, int N",
                   "int r = blockIdx.x * 32 + threadIdx.x / 32, q = blockIdx.y * 32 + threadIdx.x "
                   "% 32; if (r < M && q < N) c[r * N + q] = 0;"),
            "grid=32,32 block=1024 M=1024 N=1024");
        row("three parts of one shared array",
            kernel("float* a", "__shared__ float s[3 * 128]; int t = threadIdx.x; s[t] = a[t]; "
                               "s[t + 128] = a[t + 1]; s[t + 256] = a[t + 2]; __syncthreads(); "
                               "a[t] = s[383 - t];"),
            "grid=1 block=128");
        row("a halo is no part of the block",
            kernel("float* a, float* b",
                   "INDEX __shared__ float s[128 + 6]; int t = threadIdx.x; s[t + 3] = a[i + 3]; "
                   "if (t < 3) { s[t] = a[i]; s[t + 131] = a[i + 131]; } __syncthreads(); b[i] = "
                   "s[t] + s[t + 6];"),
            "grid=4 block=128");
        row("more threads would race",
            kernel("float* a", "__shared__ float s[64]; s[threadIdx.x % 64] = a[threadIdx.x]; "
                               "__syncthreads(); a[threadIdx.x] = s[63 - threadIdx.x % 64];"),
            "grid=1 block=64");
        row("a size fits the array that it walks along",
            "__constant__ float w[48];\n" +
                kernel(
                    "float* a, int taps",
                    "float s = 0; for (int j = 0; j < taps; ++j) s += w[j]; a[threadIdx.x] = s;"),
            "grid=1 block=256 taps=48");
        row("a size fits its buffer",
            kernel("float* a, int n", "INDEX if (i < n) a[i] = 0;") + "//@ buffer float a[700]",
            "grid=3 block=256 n=700");
        row("a size fills the given grid",
            kernel("float* a, int n", "INDEX if (i < n) a[i] = 0;") + "//@ grid 40\n//@ block 128",
            "n=5120");
        row("a warp for each row",
            kernel("float* a, int N, int C",
                   "INDEX int r = i / 32; if (r >= N) return; for (int c = i % 32; c < C; c += 32) "
                   "a[r * C + c] = 0;"),
            "grid=128 block=256 N=1024 C=1024");
        row("a block for each element",
            kernel("int* a, int n", "if (blockIdx.x < n) a[blockIdx.x] = 0;"),
            "grid=1024 block=1 n=1024");
        row("a struct in constant memory",
            "struct S { float gain; int count; float* p; };\n__constant__ S s;\n" +
                kernel("", "INDEX if (i < s.count) s.p[i * 8] = s.gain;"),
            "grid=4 block=256 s_count=1024");
        row("a constant with a value is no guess",
            "__constant__ int n = 512;\n__constant__ int first = 0;\n" +
                kernel("float* a", "INDEX if (i < n) a[first + i] = 0;"),
            "grid=2 block=256");
        row("a constant that a missing header would define",
            "#include \"absent.h\"\n" + kernel("float* a", "a[threadIdx.x * FOO] = 0;"),
            "grid=1 block=256 FOO=1024");
        row("a table passed by value",
            "struct P { float c[64]; };\n" +
                kernel("float* y, P p, int degree",
                       "float s = 0; for (int k = degree; k >= 0; --k) s += p.c[k]; y[threadIdx.x] "
                       "= s;"),
            "grid=1 block=256 degree=63");
    }

private slots:
    void aGuessFitsTheKernel_data() { addKernels(); }

    void aGuessFitsTheKernel() {
        QFETCH(const QString, text);
        QFETCH(const QString, guesses);
        const Run run = runOf(text);
        QCOMPARE(test::listed(run.diagnostics, Severity::Warning), "");
        QCOMPARE(sorted(guessesIn(run.outline)), sorted(guesses));
    }

    void theCompilerGetsTheSameGuess_data() { addKernels(); }

    void theCompilerGetsTheSameGuess() {
        if (!test::canCompile())
            QSKIP("NVRTC is not installed");
        QFETCH(const QString, text);
        QFETCH(const QString, guesses);
        const Run run = runOf(text, {}, Compiler::Nvrtc);
        QCOMPARE(test::listed(run.diagnostics, Severity::Error), "");
        QCOMPARE(sorted(guessesIn(run.outline)), sorted(guesses));
    }

    void aKernelThatOnlyTheCompilerReadsIsGuessedToo() {
        if (!test::canCompile())
            QSKIP("NVRTC is not installed");
        const Run run = runOf(kernel("float* a, const int* at, int w, int h",
                                     "PLANE auto put = [&](int v) { a[y * w + x] = a[v]; }; if (x "
                                     "< w && y < h) put(at[x]);"),
                              "w=64 h=48", Compiler::Nvrtc);
        QCOMPARE(guessesIn(run.outline), "grid=4,3 block=16,16 at=random values from 0 to 63");
    }

    void ptxIsGuessedFromItsCode() {
        QCOMPARE(guessesIn(runOf(ptxWith("")).outline), "grid=4 block=256 param_1=1024");
        QCOMPARE(guessesIn(runOf(ptxWith(".maxntid 32, 2")).outline),
                 "grid=16 block=64 param_1=1024");
        QCOMPARE(guessesIn(runOf(ptxWith(".reqntid 128")).outline), "grid=8 param_1=1024");
    }

    void aBlockThatOverrunsGivesWayToOneThatFillsTheBounds() {
        // The steps of 8 and 9 suggest a block with too many rows for `s`.
        const Run run = runOf(R"(__global__ void __launch_bounds__(128) k(float* a) {
    __shared__ float s[3][32];
    float v = a[blockIdx.x * 8 + threadIdx.x] + a[blockIdx.y * 9 + threadIdx.y];
    if (threadIdx.y > 0) s[threadIdx.y - 1][threadIdx.x] = v;
    __syncthreads();
    if (threadIdx.y == 0) a[blockIdx.x] = s[2][threadIdx.x];
})");
        QVERIFY2(guessesIn(run.outline).contains("block=32,4"), qPrintable(guessesIn(run.outline)));
    }

    void aLaunchPastTheKernelsBoundsIsRefused_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<bool>("refused");
        const QString bounded =
            "template <int B> __global__ void __launch_bounds__(2 * B, 4) k(int* a) { "
            "a[threadIdx.x] = 0; }\n//@ kernel k<64>\n";
        QTest::newRow("at the bound") << bounded + "//@ block 16,8" << false;
        QTest::newRow("past the bound") << bounded + "//@ block 129" << true;
        QTest::newRow(".maxntid") << ptxWith(".maxntid 64, 1, 1") + "//@ block 65" << true;
        QTest::newRow(".reqntid") << ptxWith(".reqntid 128") + "//@ block 64" << true;
    }

    void aLaunchPastTheKernelsBoundsIsRefused() {
        QFETCH(const QString, text);
        for (const Compiler compiler : {Compiler::Builtin, Compiler::Auto}) {
            const Diagnostics said = runOf(text, {}, compiler).diagnostics;
            QTEST(std::ranges::count(said, "past-launch-bounds", &Diagnostic::code) == 1,
                  "refused");
        }
    }

    void aRaceOfTheKernelItselfIsNotGuessedAway() {
        const Run run =
            runOf(kernel("float* a", "__shared__ float s[256]; s[threadIdx.x] = 1; "
                                     "a[threadIdx.x] = s[blockDim.x - 1 - threadIdx.x];"));
        QCOMPARE(guessesIn(run.outline), "grid=1 block=256");
        QVERIFY(test::listed(run.diagnostics, Severity::Warning).contains("race"));
    }

    void manySizesStillMakeALaunchOfSensibleSize() {
        const ir::Launch launch =
            test::translated(
                test::scenarioOf(kernel("float* o, const float* in, int N, int F, int H, int W",
                                        "INDEX if (i < N * F * H * W) o[i] = in[i / (F * H * W) * "
                                        "H * W + i % (H * W)];")))
                .program.launches.at(0);
        std::uint64_t elements = 1;
        for (const ir::Operand& size : std::span(launch.arguments).subspan(2))
            elements *= size.bits;
        QCOMPARE(launch.grid.count() * launch.block.count(), elements);
        QVERIFY(elements <= 1U << 21);
    }

    void dynamicSharedMemoryCountsForOccupancy() {
        // Two blocks of 96 KB fit in an H100's 228 KB, and three do not.
        const Run run =
            runOf(kernel("float* a", "extern __shared__ float s[]; for (int j = "
                                     "threadIdx.x; j < 24576; j += blockDim.x) s[j] = 0;"));
        QCOMPARE(run.report.launches.at(0).shape.dynamicSharedBytes, 96U << 10);
        QCOMPARE(run.report.launches.at(0).occupancy.blocksPerSm, 2);
    }

    // Each lane stores 8 floats past the one before, which is a sector each.
    void externSharedArraysOfAGuessedSizeAreTheSameBytes() {
        const Run run = runOf(
            kernel("float* out", "extern __shared__ int written[]; extern __shared__ int read[]; "
                                 "written[threadIdx.x] = 8 * threadIdx.x; __syncthreads(); "
                                 "out[read[threadIdx.x]] = 1;") +
            "\n//@ grid 1\n//@ block 32\n");
        QCOMPARE(run.report.counters().of(Space::Global, Op::Store).demand.sectors, 32U);
    }

    void everyAlternativeCanBeGivenBack() {
        const QString text =
            "struct S { int pitch; };\n__device__ S s;\nstruct M { int n; float* p; "
            "};\n" +
            kernel("M m", "INDEX if (i < m.n) m.p[i * s.pitch] = 0;");
        const Outline outline = runOf(text).outline;
        QCOMPARE(outline.assumptions.size(), 4U);
        for (const Assumption& each : outline.assumptions) {
            QVERIFY(each.alternatives.size() >= 2);
            if (each.kind != Assumption::Kind::Value)
                continue;
            const Run run =
                runOf(text, QString::fromStdString(each.name + "=" + each.alternatives[0]));
            QCOMPARE(test::listed(run.diagnostics, Severity::Warning), "");
            QCOMPARE(std::ranges::count(run.outline.assumptions, each.name, &Assumption::name), 0);
        }
        // Two warps read the pitch, and each stores to 256 bytes.
        QCOMPARE(
            runOf(text, "m_n=64 s_pitch=2").report.launches.at(0).counters().total().demand.sectors,
            16U + 2U);
    }

    void indicesAreScatteredAndInRange() {
        const QString text =
            kernel("float* o, const float* t, const int* at", "INDEX o[i] = t[at[i]];") +
            "//@ buffer float t[300]";
        const std::vector<std::int32_t> values = valuesIn(text, "at", 1024);
        QCOMPARE(std::ranges::min(values), 0);
        QVERIFY(std::ranges::max(values) < 300);
        QVERIFY(std::set(values.begin(), values.end()).size() > 250);
    }

    void indicesThatAreStoredThroughDoNotCollide() {
        const Run run = runOf(kernel("float* a, const int* to",
                                     "__shared__ float s[256]; s[to[threadIdx.x]] = 1; "
                                     "__syncthreads(); a[threadIdx.x] = s[threadIdx.x];"));
        QCOMPARE(test::listed(run.diagnostics, Severity::Warning), "");
    }

    void rowOffsetsRiseAndStayInsideTheirArray() {
        const QString text =
            kernel("float* y, const int* starts, const int* columns, const float* x, int rows",
                   "INDEX if (i >= rows) return; float s = 0; for (int j = starts[i]; j < starts[i "
                   "+ 1]; ++j) s += x[columns[j]]; y[i] = s;") +
            "//@ buffer int columns[5000] = i % 7";
        const std::vector<std::int32_t> starts = valuesIn(text, "starts", 1025);
        QCOMPARE(starts.front(), 0);
        QVERIFY(std::ranges::is_sorted(starts));
        QVERIFY(starts.back() > 4000 && starts.back() <= 5000);
    }

    void loopsOverGuessedValuesEnd_data() {
        QTest::addColumn<QString>("body");
        QTest::newRow("a length") << "for (int j = 0; j < v[i]; ++j) a[i * 64 + j] = 0;";
        QTest::newRow("a list") << "for (int p = i; p != -1; p = v[p]) a[p] = 0;";
        QTest::newRow("a list that ends below zero")
            << "for (int p = i; p >= 0; p = v[p]) a[p] = 0;";
        QTest::newRow("a root") << "int p = i; while (v[p] != p) { p = v[p]; a[p] = 0; }";
        QTest::newRow("a string") << "for (int j = i; v[j] != 0; ++j) a[j] = 0;";
        QTest::newRow("a search") << "int r = 0; while (v[r + 1] <= i) a[++r] = 0;";
        QTest::newRow("a hash table")
            << "for (int h = i * 7; atomicCAS(&v[h % 4096], -1, i) != -1; ++h) {} a[i] = 0;";
    }

    void loopsOverGuessedValuesEnd() {
        QFETCH(const QString, body);
        const Run run = runOf(kernel("float* a, int* v", "INDEX " + body));
        QCOMPARE(test::listed(run.diagnostics, Severity::Warning), "");
        QVERIFY(requestsOf(run, "a") >= 32);
    }

    void countersStartAtZero() {
        const QString text = kernel("float* a, int* count, int* used",
                                    "INDEX a[atomicAdd(count, 1)] = a[used[i]++];");
        QCOMPARE(valuesIn(text, "count", 1), std::vector{0});
        QCOMPARE(valuesIn(text, "used", 4), std::vector(4, 0));
        QCOMPARE(guessesIn(runOf(text).outline), "grid=4 block=256");
    }

    void aBufferWithoutValuesKeepsItsZerosOnTheRecord() {
        const Run run = runOf(kernel("float* a, int* at", "a[at[threadIdx.x]] = 0;") +
                              "//@ buffer float a[32]\n//@ buffer int at[32]\n//@ launch k<<<1, "
                              "32>>>(a, at)");
        QCOMPARE(guessesIn(run.outline), "at=zeros");
    }

    void aTableOfPointersLeadsToRows() {
        const Run run = runOf(kernel("float** rows", "rows[blockIdx.x][threadIdx.x] = 0;"));
        QCOMPARE(test::listed(run.diagnostics, Severity::Warning), "");
        QCOMPARE(requestsOf(run, "rows[]"), 4U * 8U);
    }

    void aSnippetsNamesAreOneUnlessTheyAreRowLengths_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("guesses");
        QTest::newRow("a stride") << "a[stride * tid + offset]"
                                  << "stride=1 offset=1";
        QTest::newRow("beside a column") << "a[row * p + col]"
                                         << "p=1024";
        QTest::newRow("down a column") << "a[col * p + row]"
                                       << "p=1024";
        QTest::newRow("by its name") << "a[tid * width]"
                                     << "width=1024";
        QTest::newRow("walked along") << "for (int j = 0; j < q; ++j) a[tid * q + j] = 0;"
                                      << "q=1024";
        QTest::newRow("declared") << "__shared__ float s[S][S + P]; s[tx][ty] = 0;"
                                  << "S=32 P=1";
    }

    void aSnippetsNamesAreOneUnlessTheyAreRowLengths() {
        QFETCH(const QString, text);
        QFETCH(const QString, guesses);
        QCOMPARE(sorted(guessesIn(runOf(text).outline)), sorted(guesses));
    }

    void aSnippetsShortNamesAreTheThreadsIndices() {
        for (const char* text : {"smem[tx][ty] = 0", "tileA[x][y] = 0", "my_shared[col][row] = 0"})
            QCOMPARE(runOf(text).report.launches.at(0).sites.at(0).tally.cost(), 32.0);
    }

    void onlyAWholeWordGivesASpace() {
        const auto spaceOf = [](const QString& name) {
            return runOf(name + "[tid]").report.arrays.at(0).space;
        };
        for (const char* name : {"percentile", "locality", "constraints", "textile2"})
            QVERIFY2(spaceOf(name) == Space::Global, name);
        for (const char* name : {"tile2", "bTile", "SMEMTile", "A_SHARED"})
            QVERIFY2(spaceOf(name) == Space::Shared, name);
        QCOMPARE(source::plausibleValue("discount", 256), 1);
        QCOMPARE(source::plausibleValue("ncols", 256), 1024);
    }
};

WARPSCOPE_TEST(GuessesTest)
#include "guesses_test.moc"
