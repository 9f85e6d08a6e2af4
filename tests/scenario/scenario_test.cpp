#include "model/launch/device_text.h"
#include "tests/support/scenarios.h"

#include <fmt/ranges.h>

using namespace warpscope;

class ScenarioTest : public QObject {
    Q_OBJECT

    /// "k 4,1,1 256,1,1 0 (a+12, 7)" for each launch.
    static QString launchesOf(const ir::Program& program) {
        QStringList lines;
        for (const ir::Launch& launch : program.launches) {
            std::vector<std::string> arguments;
            for (const ir::Operand& argument : launch.arguments) {
                const std::uint64_t array = (argument.bits >> ir::kArrayShift) - 1;
                const bool pointer = argument.kind == ir::Operand::Kind::Pointer;
                const std::uint64_t offset = pointer ? argument.bits - ir::pointerTo(array) : 0;
                arguments.push_back(pointer ? program.arrays.at(array).info.name +
                                                  (offset == 0 ? "" : fmt::format("+{}", offset))
                                            : std::to_string(argument.bits));
            }
            lines << QString::fromStdString(
                fmt::format("{} {},{} {},{} {} ({})", launch.kernel->name, launch.grid.x,
                            launch.grid.y, launch.block.x, launch.block.y,
                            launch.dynamicSharedBytes, fmt::join(arguments, ", ")));
        }
        return lines.join("; ");
    }

    static std::vector<std::int32_t> valuesOf(const QString& buffer, std::size_t first,
                                              std::size_t count) {
        std::vector<std::int32_t> values(count);
        test::translated(test::scenarioOf("a[0]\n//@ buffer " + buffer))
            .program.arrays.at(0)
            .fill(first * 4, std::as_writable_bytes(std::span(values)));
        return values;
    }

private slots:
    void launchesAreResolved_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("flags");
        QTest::addColumn<QString>("launches");
        const QString k = "__global__ void k(float* a, int n) { a[blockIdx.x * blockDim.x + "
                          "threadIdx.x] = n; }\n";
        const QString t =
            "template <class T, int B> __global__ void t(T* a) { a[threadIdx.x] = B; }\n";
        const auto row = [](const char* name, const QString& text, const char* flags,
                            const char* launches) {
            QTest::newRow(name) << text << flags << launches;
        };
        const QString lines = k + "//@ param N = 64 in 1..99\n//@ buffer int in[N]\n//@ launch "
                                  "k<<<dim3(N / 32, 3), 32, N * sizeof(int)>>>(in + 3, N)\n";
        row("a launch line", lines, "", "k 2,3 32,1 256 (in+12, 64)");
        row("-D beyond the slider", lines, "N=128", "k 4,3 32,1 512 (in+12, 128)");
        row("several in order", lines + "//@ launch k<<<1, {4, 8}>>>(&in[1], 0);", "",
            "k 2,3 32,1 256 (in+12, 64); k 1,1 4,8 0 (in+4, 0)");
        row("a param with a parameter's name",
            k + "//@ param n = 8\n//@ buffer float a[n]\n//@ launch k<<<1, n>>>(a, 3)", "",
            "k 1,1 8,1 0 (a, 3)");
        row("a struct argument",
            "struct M { int w; float* p; };\n__global__ void k(M m) {}\n//@ buffer float a[4]\n//@ "
            "launch k<<<1, 1>>>({5, a})",
            "", "k 1,1 1,1 0 (5, a)");
        row("deduced from a buffer",
            "template <class T> __global__ void t(const T* a) {}\n//@ buffer short s[4]\n//@ "
            "launch t<<<1, 1>>>(s)",
            "", "t<short> 1,1 1,1 0 (s)");
        row("a commented launch",
            k + "/*\n//@ launch nothing\n*/\n//@param n the size\n//@ grid 2,2\n//@ block 8", "",
            "k 2,2 8,1 0 (a, 1024)");
        row("the default", k, "", "k 4,1 256,1 0 (a, 1024)");
        row("the default covers n", k, "n=5000", "k 20,1 256,1 0 (a, 5000)");
        row("the default in two dimensions",
            "#define TILE 8\n__global__ void k(int* a) { a[blockIdx.y * TILE + threadIdx.y] = 0; }",
            "", "k 1,4 1,8 0 (a)");
        const QString plane = "__global__ void k(float* a, int w, int h) { int x = blockIdx.x * "
                              "blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + "
                              "threadIdx.y; if (x >= w || y >= h) return; a[y * w + x] = 0; }\n";
        row("the default covers a plane", plane, "w=100 h=40", "k 7,3 16,16 0 (a, 100, 40)");
        row("a bound on the threads is a size",
            "__global__ void k(int* a, int bodies) { int t = blockDim.x * blockIdx.x * 2 + "
            "threadIdx.x; if (t < bodies) a[t] = 0; }",
            "", "k 2,1 256,1 0 (a, 1024)");
        row("a block for each row",
            "__global__ void k(int* a, int rows) { int r = blockIdx.x; if (r < rows) a[r * 256 + "
            "threadIdx.x] = 0; }",
            "rows=9", "k 9,1 256,1 0 (a, 9)");
        row("the block fits the shared tile",
            "__device__ void f(int* a) { __shared__ int s[8][33]; int tx = threadIdx.x; "
            "s[threadIdx.y][tx] = a[blockIdx.y * 8]; }\n__global__ void k(int* a, int height) { "
            "f(a); }",
            "height=80", "k 1,10 32,8 0 (a, 80)");
        row("the block fits the launch bounds",
            "__global__ void __launch_bounds__(2 * 48) k(int* a) { a[threadIdx.x] = 0; }", "",
            "k 1,1 96,1 0 (a)");
        row("a mask is small", "__global__ void k(int width, int maskWidth, int radius) {}", "",
            "k 1,1 256,1 0 (1024, 3, 1)");
        row("a square tile under another name",
            "template <int BLOCK> __global__ void k() { const int R = BLOCK; const int C = BLOCK; "
            "__shared__ int s[R * C]; s[threadIdx.x] = 0; }",
            "", "k<16> 1,1 256,1 0 ()");
        row("the usual tiles of a product",
            "template <int BM, int BN, int BK, int TM, int TN> __global__ void k(int M, int N, "
            "float* c) { const int row = blockIdx.y, col = blockIdx.x; for (int m = 0; m < TM; "
            "++m) c[(row * BM + threadIdx.x / 16 * TM + m) * N + col * BN + threadIdx.x % 16 * TN] "
            "= 0; }",
            "M=256", "k<128, 128, 8, 8, 8> 8,2 256,1 0 (256, 1024, c)");
        row("a size that is read becomes an input",
            plane + "int main(int argc, char** argv) { int side = atoi(argv[1]); int half = side / "
                    "2; dim3 b(32, 4), g(side / b.x, half / b.y); k<<<g, b>>>(p, side, half); }",
            "", "k 32,128 32,4 0 (a, 1024, 512)");
        row("so does a block size, through a wrapper",
            k + "int total; void f(int n, int t) { k<<<n / t / 2, t>>>(p, n); } int main() { int "
                "threads; std::cin >> threads; f(total, threads); }",
            "", "k 2,1 256,1 0 (a, 1024)");
        row("the device's properties",
            k + "void f() { cudaDeviceProp d; cudaGetDeviceProperties(&d, 0); int sms; "
                "cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0); k<<<2 * "
                "d.multiProcessorCount, d.maxThreadsPerBlock>>>(p, sms); }",
            "", "k 264,1 1024,1 0 (a, 132)");
        row("globals that another function sets",
            k + "int n; float* d = NULL; dim3 g;\nvoid setUp() { n = 96; g.x = n / 32; }\nint "
                "main() { setUp(); k<<<g, 32>>>(d, n); }",
            "", "k 3,1 32,1 0 (a, 96)");
        row("shared memory for another block",
            k + "void f() { k<<<1, 32, 32 * 4>>>(p, 1); }\n//@ block 64", "",
            "k 1,1 64,1 0 (a, 1)");
        row("the length of a row is a size",
            "__global__ void k(int* a, int p, int q) { for (int j = 0; j < p; ++j) a[threadIdx.x * "
            "p + j] = q; }",
            "", "k 1,1 256,1 0 (a, 1024, 1)");
        row("a pitch",
            k + "void f() { float* d; size_t pitch; cudaMallocPitch(&d, &pitch, 1000 * 4, 8); "
                "k<<<1, 1>>>(d, pitch); }",
            "", "k 1,1 1,1 0 (a, 4096)");
        row("a container's size",
            k + "void f(std::vector<int>& v) { auto count = v.size(); k<<<count / 64, 32>>>(p, "
                "count); }",
            "", "k 16,1 32,1 0 (a, 1024)");
        row("padding is no part of the block",
            "__global__ void k(int* a) { __shared__ int s[4][32 + 4]; s[threadIdx.y][threadIdx.x] "
            "= a[0]; }",
            "", "k 1,1 32,4 0 (a)");
        row("assumed template arguments", t, "", "t<float, 1> 1,1 256,1 0 (a)");
        row("given template arguments", t, "T=double B=7", "t<double, 7> 1,1 256,1 0 (a)");
        row("a named kernel", k + t + "//@ kernel t<int, 3>", "", "t<int, 3> 1,1 256,1 0 (a)");
        const QString host = "#include <vector>\n#include \"absent.h\"\nclass Host : Base { "
                             "std::vector<int> v; };\n" +
                             k +
                             "int main(int argc, char** argv) {\n int n = 1 << 10;\n if (argc > 1) "
                             "n = atoi(argv[1]);\n float* d;\n"
                             " cudaMalloc(&d, n * 4);\n dim3 block(64), grid;\n grid.x = (n + "
                             "block.x - 1) / block.x;\n k<<<grid, block>>>(d, n);\n}";
        row("host code", host, "", "k 16,1 64,1 0 (a, 1024)");
        row("-D reaches host code", host, "n=100", "k 2,1 64,1 0 (a, 100)");
        row("through a wrapper",
            t + "template <class T> void run(T* p, int w) { t<T, 2><<<w / 4, w>>>(p); }\nint "
                "main() { int* p; run<int>(p, 64); }",
            "", "t<int, 2> 16,1 64,1 0 (a)");
        row("the branch that is taken",
            t + "void f(int w) { if (w == 16) t<int, 16><<<1, w>>>(p); else t<int, 32><<<1, "
                "w>>>(p); }\nint main() { if (0) f(16); f(32); }",
            "", "t<int, 32> 1,1 32,1 0 (a)");
        row("the case that is taken",
            t + "void f() { int w = 64; switch (w) { case 32: t<int, 32><<<1, w>>>(p); break; case "
                "64: case 96: t<int, 64><<<2, w>>>(p); } }",
            "", "t<int, 64> 2,1 64,1 0 (a)");
        const QString dispatch =
            t + "void f() { int w = g(); dim3 b(w); switch ((w)) { case 32: t<int, 32><<<2, "
                "b>>>(p); break; case 64: t<int, 64><<<3, b>>>(p); } }";
        row("an unknown selector takes the launch's case", dispatch, "",
            "t<int, 32> 2,1 32,1 0 (a)");
        row("a given selector takes its own", dispatch, "w=64", "t<int, 64> 3,1 64,1 0 (a)");
        row("a window that host code is given",
            "__global__ void k(int n, int m) {}\nvoid f(int n, int kernel_size, int stride) { int "
            "out = (n - kernel_size) / stride + 1; k<<<(out + 1) / 2, 2>>>(out, kernel_size); }",
            "", "k 511,1 2,1 0 (1022, 3)");
        row("a host pointer's offset", k + "void f(float* d) { k<<<1, 1>>>(d + 3, 0); }", "",
            "k 1,1 1,1 0 (a+12, 0)");
        row("a struct that is known in part",
            "struct M { int w, h, n; float* p; };\n__global__ void k(M m) {}\nvoid f(M m) { "
            "cudaMalloc(&m.p, 4); k<<<m.w / 8, 8>>>(m); }\nint main() { M a; a.w = a.h = 64; a.n = "
            "g(); f(a); }",
            "", "k 8,1 8,1 0 (64, 64, 1024, m.p)");
        row("a loop makes it unknown",
            k + "void f() { int b = 1; while (b < g()) b *= 2; k<<<b, 128>>>(p, 256); }", "",
            "k 2,1 128,1 0 (a, 256)");
        row("only the launched kernel compiles",
            "__global__ void bad() { asm(\"\"); }\n" + k + "void f() { k<<<3, 5>>>(p, 7); }", "",
            "k 3,1 5,1 0 (a, 7)");
        row("-D beats #define", "#define B 32\n" + k + "void f() { k<<<1, B>>>(p, 1); }", "B=96",
            "k 1,1 96,1 0 (a, 1)");
        row("a param line beats constexpr",
            "constexpr int B = 32;\n" + k + "void f() { k<<<1, B>>>(p, 1); }\n//@ param B = 96", "",
            "k 1,1 96,1 0 (a, 1)");
        row("a snippet", "a[0]", "", "snippet 1,1 32,1 0 ()");
    }

    void launchesAreResolved() {
        QFETCH(QString, text);
        QFETCH(QString, flags);
        QFETCH(QString, launches);
        const Scenario scenario = test::scenarioOf(text, flags);
        QCOMPARE(test::refusalOf(scenario), "accepted");
        QCOMPARE(launchesOf(test::translated(scenario).program), launches);
    }

    void hostCodeSizesAndFillsBuffers_data() {
        QTest::addColumn<QString>("host");
        QTest::addColumn<QString>("buffer"); // Its size if it has one, and its first values.
        const QString copy = "CHECK(cudaMalloc((void**)&d, n * sizeof(int))); cudaMemcpy(d, h, n * "
                             "4, cudaMemcpyHostToDevice);";
        const QString loop = "for (int j = 0; j < n; j++) h[j] = (j + 1) * step % 5;";
        QTest::newRow("allocated") << "cudaMalloc(&d, 40);"
                                   << "40";
        QTest::newRow("copied") << loop + copy << "32 3 1 4";
        QTest::newRow("by a function") << "fill(h, n);" + copy << "32 8 7 6";
        QTest::newRow("managed")
            << "cudaMallocManaged(&d, 64); for (int i = 0; i < 2; ++i) { d[i] = i - 9; }"
            << "64 -9 -8 0";
        QTest::newRow("cleared") << "cudaMalloc(&d, 12); cudaMemset(d, 0, 12);"
                                 << "12 0 0 0";
        QTest::newRow("changed after the loop") << loop + "std::sort(h, h + n);" + copy << "32";
        QTest::newRow("changed in the loop")
            << "for (int i = 0; i < n; ++i) { h[i] = i; if (i) h[0] = 1; }" + copy << "32 1 1 2";
        QTest::newRow("changed by a kernel") << loop + copy + "other<<<1, 1>>>(d);"
                                             << "32";
        QTest::newRow("moved") << loop + copy + "d += 4;"
                               << "32 3 1 4";
        QTest::newRow("replaced") << loop + copy + "d = next();"
                                  << "as reached";
        QTest::newRow("another grid") << loop + copy + "\n//@ grid 9\n"
                                      << "as reached 3 1 4";
        QTest::newRow("switched off") << loop + copy + "\n//@ host-buffers off\n"
                                      << "as reached";
    }

    void hostCodeSizesAndFillsBuffers() {
        QFETCH(const QString, host);
        const ir::Program program =
            test::translated(
                test::scenarioOf(
                    "#define CHECK(call) do { if ((call) != cudaSuccess) exit(1); } while (0)\n"
                    "__global__ void k(int* a) { a[threadIdx.x] = 0; }\n"
                    "void fill(int* p, int count) { for (int i = 0; i < count; ++i) p[i] = count - "
                    "i; }\n"
                    "int main() { int n = 8, step = 3, *d; int* h = new int[n];" +
                    host + "k<<<1, n>>>(d); }"))
                .program;
        const ir::Array& array = program.arrays.at(0);
        QString found =
            array.size == ir::Array::Size::Fixed ? QString::number(array.info.bytes) : "as reached";
        if (std::array<std::int32_t, 3> values{}; array.fill) {
            array.fill(0, std::as_writable_bytes(std::span(values)));
            found += QString(" %1 %2 %3").arg(values[0]).arg(values[1]).arg(values[2]);
        }
        QTEST(found, "buffer");
    }

    void severalErrorsAreListedInOrder_data() {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("lines");
        QTest::newRow("syntax")
            << "int i = 1 2;\na[i] = 2;\nif (i < 3 { a[0] = 1; }\nelse a[1] = 0;\na[i = 4;"
            << "2 4 6";
        QTest::newRow("meaning")
            << "a[tid] = 1;\nfor (int k = 0; k < 2; ++k)\n{ a[0.5f] = 1; a[1] = a[tid]; }\na.x = 0;"
            << "2 4 5";
        QTest::newRow("no consequences")
            << "float v = a;\nfloat w = v * 2;\na[0] = w;\na[1][2] = 0;"
            << "2 5";
    }

    void severalErrorsAreListedInOrder() {
        QFETCH(const QString, body);
        QStringList lines;
        for (const Diagnostic& each :
             simulate(test::scenarioOf("__global__ void k(float* a) {\n" + body + "\n}"))
                 .diagnostics)
            if (each.severity == Severity::Error)
                lines << QString::number(each.range.line);
        QTEST(lines.join(' '), "lines");
    }

    void buffersAreFilled() {
        QCOMPARE(valuesOf("int a[100000] = i * i % 1000003", 99999, 1), (std::vector{770004}));
        QCOMPARE(valuesOf("int a[2][2] = i < 2 ? -1 : 6 / (4 - i)", 0, 5),
                 (std::vector{-1, -1, 3, 6, 0}));
        QCOMPARE(valuesOf("int2 a[2] = make_int2(i, 9)", 1, 3), (std::vector{9, 1, 9}));
        QCOMPARE(valuesOf("int a[] = {4, 5}", 0, 2), (std::vector{4, 5}));
    }

    void randomValuesAreSeededAndCoverBothEnds() {
        const std::vector<std::int32_t> values = valuesOf("int a[600] = random(-2, 3)", 0, 600);
        for (int value = -2; value <= 3; ++value)
            QVERIFY(std::ranges::count(values, value) > 60);
        QCOMPARE(std::ranges::min(values), -2);
        QCOMPARE(std::ranges::max(values), 3);
        QCOMPARE(valuesOf("int a[600] = random(-2, 3)", 500, 100),
                 std::vector(values.begin() + 500, values.end()));
    }

    void constantsAndInputsGetSliders() {
        const Outline outline =
            test::translated(test::scenarioOf("//@ param PAD = 1 in 0..8\n#define N 64\n#define "
                                              "UNUSED 1\nconstexpr int M = 2;\n"
                                              "__global__ void k(float* a, int stride) { a[N * M + "
                                              "PAD + stride + EXTRA] = 0; }",
                                              "N=5"))
                .outline;
        QStringList sliders;
        for (const Parameter& each : outline.parameters)
            sliders << QString::fromStdString(fmt::format("{}={}/{}", each.name, each.value,
                                                          "dca"[static_cast<int>(each.origin)]));
        QCOMPARE(sliders.join(' '), "PAD=1/d N=5/c M=2/c EXTRA=1/a stride=1/a");
        QCOMPARE(outline.parameters[0].high, 8);
    }

    void whatIsAssumedIsSaid() {
        Diagnostics notes;
        test::translated(test::scenarioOf("#include \"absent.h\"\n__global__ void k(float* a, int "
                                          "n) { float v[2]; v[0] = a[n]; }"),
                         notes);
        for (const char* words : {"'absent.h' was not found", "n = 1024", "zeros in 'a'",
                                  "--block 256", "'v' is in registers"})
            QVERIFY2(test::listed(notes).contains(words), words);
        QCOMPARE(test::listed(notes, Severity::Warning), "");
    }

    void aTablePassedByValueIsNotThousandsOfInputs() {
        Diagnostics notes;
        const Translation translation = test::translated(
            test::scenarioOf("struct T { int v[2000]; };\n__global__ void k(T t) {}"), notes);
        QCOMPARE(translation.program.launches[0].arguments.size(), 2000U);
        QCOMPARE(translation.outline.parameters.size(), 0U);
        QCOMPARE(test::listed(notes).count("Assumed"), 1); // The launch.
    }

    void thePreambleNeedsNoCompiler() {
        Scenario scenario = test::scenarioOf("//@ title T\n//@ note a\n//@ note b\n//@ arch sm_35 "
                                             "// Kepler\n//@ dlcm cg\n//@ trace my run.csv\n@@@");
        scenario.overrides.settings.dlcm = Dlcm::Ca;
        const Preamble preamble = readPreamble(scenario);
        QCOMPARE(preamble.title + "|" + preamble.note + "|" + *preamble.settings.arch + "|" +
                     *preamble.trace,
                 "T|a b|sm_35|my run.csv");
        QCOMPARE(preamble.settings.dlcm, Dlcm::Ca);
    }

    void deviceTextKeepsOnlyWhatTheKernelNames() {
        const Scenario scenario =
            test::scenarioOf("std::vector<int> a;\nconst int N = 4;\n__device__ void unused() {}\n"
                             "  __global__ void k(int* a) { a[N] = 0; }\nint main() {}",
                             "N=9");
        Diagnostics diagnostics;
        const Control control;
        source::SourceUnit unit(scenario, diagnostics, control);
        unit.readCode(Machine{findGpu("sm_90")});
        QString text = QString::fromStdString(source::deviceText(unit, source::planLaunches(unit)));
        // The access keeps its line and column.
        QVERIFY(text.contains(QRegularExpression(R"(#line 4 "snippet"\n.{30}a\[N\])")));
        QCOMPARE(text.remove(QRegularExpression(R"(#line .*|\s)")),
                 "constintN=9;__global__voidk(int*a){a[N]=0;}");
    }
};

WARPSCOPE_TEST(ScenarioTest)
#include "scenario_test.moc"
