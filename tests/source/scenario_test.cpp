#include "model/source/device_text.h"
#include "tests/source/scenarios.h"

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
            "", "k 4,4 8,8 0 (a)");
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
        QCOMPARE(sliders.join(' '), "PAD=1/d N=5/c M=2/c stride=1/a EXTRA=1/a");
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
        QCOMPARE(translation.outline.parameters.size(), 32U);
        QCOMPARE(test::listed(notes).count("zeros in the rest"), 1);
    }

    void thePreambleNeedsNoCompiler() {
        Scenario scenario = test::scenarioOf("//@ title T\n//@ note a\n//@ note b\n//@ arch sm_35 "
                                             "// Kepler\n//@ dlcm cg\n//@ trace my run.csv\n@@@");
        scenario.overrides.settings.dlcm = Dlcm::Ca;
        const Preamble preamble = readPreamble(scenario);
        QCOMPARE(preamble.title + "|" + preamble.note + "|" + *preamble.settings.arch + "|" +
                     *preamble.trace,
                 "T|a b|sm_35|my run.csv");
        QVERIFY(preamble.settings.dlcm == Dlcm::Ca);
    }

    void deviceTextKeepsOnlyWhatTheKernelNames() {
        const Scenario scenario =
            test::scenarioOf("std::vector<int> a;\nconst int N = 4;\n__device__ void unused() {}\n"
                             "  __global__ void k(int* a) { a[N] = 0; }\nint main() {}",
                             "N=9");
        Diagnostics diagnostics;
        const Control control;
        source::SourceUnit unit(scenario, diagnostics, control);
        unit.readCode(90);
        QString text = QString::fromStdString(source::deviceText(unit, source::planLaunches(unit)));
        // The access keeps its line and column.
        QVERIFY(text.contains(QRegularExpression(R"(#line 4 "snippet"\n.{30}a\[N\])")));
        QCOMPARE(text.remove(QRegularExpression(R"(#line .*|\s)")),
                 "constintN=9;__global__voidk(int*a){a[N]=0;}");
    }
};

WARPSCOPE_TEST(ScenarioTest)
#include "scenario_test.moc"
