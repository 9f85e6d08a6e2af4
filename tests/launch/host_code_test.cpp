// What host code launches. Each expectation is what the program would launch, worked out by hand.

#include "model/base/diagnostic_codes.h"
#include "tests/ptx/ptx_support.h"
#include "tests/support/scenarios.h"

#include <fmt/ranges.h>

using namespace warpscope;

class HostCodeTest : public QObject {
    Q_OBJECT

    static constexpr const char* kKernels =
        "__global__ void k(int* a, int n) { a[blockIdx.x * blockDim.x + threadIdx.x] = n; }\n"
        "template <class T, int B> __global__ void t(T* a, int n) { a[threadIdx.x * B] = n; }\n";

    /// The last line of `host` is the body of main, which has a buffer `d`.
    static Scenario programOf(const QString& host, const QString& flags = {}) {
        const qsizetype split = host.lastIndexOf('\n') + 1;
        return test::scenarioOf(
            kKernels + host.left(split) +
                "int main(int argc, char** argv) { int* d; cudaMalloc(&d, 1 << 26);\n" +
                host.mid(split) + "\n}",
            flags);
    }

    /// "k 4 256 9": the kernel, its blocks, their threads and its last argument.
    static QString launchesOf(const ir::Program& program) {
        QStringList all;
        for (const ir::Launch& launch : program.launches)
            all << QString::fromStdString(fmt::format("{} {} {} {}", launch.kernel->name,
                                                      launch.grid.count(), launch.block.count(),
                                                      launch.arguments.back().bits));
        return all.join("; ");
    }

    static QString valuesOf(const ir::Array& array, std::uint64_t first) {
        std::array<std::int32_t, 4> values{};
        if (!array.fill)
            return "not known";
        array.fill(first * 4, std::as_writable_bytes(std::span(values)));
        return QString::fromStdString(fmt::format("{}", fmt::join(values, " ")));
    }

    static void addRow(const char* name, const QString& host, const char* expected) {
        QTest::newRow(name) << host << expected;
    }

    static void addColumns() {
        QTest::addColumn<QString>("host");
        QTest::addColumn<QString>("expected");
    }

private slots:
    void aLaunchIsFollowedExactly_data() {
        addColumns();
        addRow("references",
               "void pick(int n, int& g, int& b) { b = 256; g = (n + b - 1) / b; }\nint g = 1, b = "
               "32; pick(1000, g, b); k<<<g, b>>>(d, 7);",
               "k 4 256 7");
        addRow("pointers",
               "void pick(int* g) { *g = 5; }\nint g = 1, b = 32, *p = &b; pick(&g); *p *= 2; "
               "k<<<g, b>>>(d, 7);",
               "k 5 64 7");
        addRow("an alias", "int b = 32; int& same = b; same = 96; k<<<1, b>>>(d, 7);", "k 1 96 7");
        addRow("swap", "int g = 64, b = 2; std::swap(g, b); k<<<g, b>>>(d, 7);", "k 2 64 7");
        addRow("continue",
               "for (int b = 8; b <= 256; b *= 2) { if (b < 64) continue; k<<<2, b>>>(d, b); }",
               "k 2 64 64");
        addRow("break", "int b = 1; for (;;) { b *= 2; if (b > 100) break; } k<<<2, b>>>(d, 7);",
               "k 2 128 7");
        addRow("a break in a counted loop",
               "int i; for (i = 0; i < 100; ++i) if (i * i > 50) break; k<<<i, 32>>>(d, 7);",
               "k 8 32 7");
        addRow("a sum", "int n = 0; for (int i = 1; i <= 100; ++i) n += i; k<<<2, 32>>>(d, n);",
               "k 2 32 5050");
        addRow("the end of a long loop",
               "int i; for (i = 0; i < 1000000; i += 3) {} k<<<2, 32>>>(d, i);", "k 2 32 1000002");
        addRow("early returns",
               "int size(int n) { if (n < 64) return 32; if (n < 512) return 128; return 256; "
               "}\nk<<<2, size(100)>>>(d, 7);",
               "k 2 128 7");
        addRow(
            "recursion",
            "int up(int n) { return n <= 1 ? 1 : 2 * up((n + 1) / 2); }\nk<<<2, up(100)>>>(d, 7);",
            "k 2 128 7");
        addRow("falling through",
               "int b = 0; switch (2) { case 1: b += 1; case 2: b += 32; case 3: b += 64; break; "
               "default: b = 5; } k<<<2, b>>>(d, 7);",
               "k 2 96 7");
        addRow("goto", "int b = 32; goto go; b = 64; go: k<<<2, b>>>(d, 7);", "k 2 32 7");
        addRow("checks for errors",
               "#define CHECK(call) do { cudaError_t e = (call); if (e != cudaSuccess) { "
               "printf(\"%d\", e); exit(1); } } while (0)\nint n = 96; CHECK(cudaSetDevice(0)); if "
               "(!fopen(\"a\", \"r\")) return 1; std::cout << n; k<<<2, n>>>(d, n);",
               "k 2 96 96");
        addRow("math",
               "k<<<ceil(1000 / 256.0), std::min(512, 1 << (int)log2(300))>>>(d, (int)sqrtf(50));",
               "k 4 256 7");
        addRow("a struct",
               "struct C { int n; dim3 g, b{64}; }; C make(int n) { C c; c.n = n; c.g.x = n / "
               "c.b.x; return c; }\nconst C c = make(640); k<<<c.g, c.b>>>(d, c.n);",
               "k 10 64 640");
        addRow("designated members",
               "struct C { int g, b = 32, n; };\nC c = {.g = 3, .n = 7}; k<<<c.g, c.b>>>(d, c.n);",
               "k 3 32 7");
        addRow("structured bindings",
               "std::pair<int, int> shape() { return {3, 64}; }\nauto [g, b] = shape(); k<<<g, "
               "b>>>(d, 7);",
               "k 3 64 7");
        addRow("a class",
               "class Job { public: Job(int n); ~Job() {} void run(int* p, int b = 64); private: "
               "int n_; std::string name; };\nJob::Job(int n) : n_(n) {} void Job::run(int* p, int "
               "b) { k<<<n_ / b, b>>>(p, n_); }\nJob job(640); job.run(d);",
               "k 10 64 640");
        addRow("a virtual function",
               "struct A { virtual int b() { return 32; } void run(int* p) { k<<<2, b()>>>(p, 7); "
               "} }; struct B : public A { int b() override { return 64; } };\nstd::unique_ptr<A> "
               "a = std::make_unique<B>(); a->run(d);",
               "k 2 64 7");
        addRow("a class template",
               "template <class T, int N> struct Plan { static constexpr int b = N / sizeof(T); "
               "void run(T* p) { t<T, N><<<2, b>>>(p, 7); } };\nPlan<int, 256> plan; plan.run(d);",
               "t<int, 256> 2 64 7");
        addRow("a reference member",
               "struct S { int& r; void set() { r = 64; } };\nint b = 32; S s{b}; s.set(); k<<<3, "
               "b>>>(d, 7);",
               "k 3 64 7");
        addRow("a constructor before main",
               "int b = 32; struct Once { Once() { b *= 2; } } once;\nk<<<3, b>>>(d, 7);",
               "k 3 64 7");
        addRow("tuples",
               "int g = 1, b = 1; std::tie(g, b) = std::make_pair(3, 64); k<<<g, b>>>(d, "
               "std::get<1>(std::make_tuple(6, 7)));",
               "k 3 64 7");
        addRow("a type's trait",
               "template <class T> void run(T* p) { if (std::is_same<T, float>::value) k<<<1, "
               "32>>>(p, 1); else k<<<3, 64>>>(p, 7); }\nrun(d);",
               "k 3 64 7");
        addRow("a map of kernels",
               "std::map<std::string, void (*)(int*, int)> all = {{\"a\", k}, {\"b\", t<int, 2>}}; "
               "all[\"b\"]<<<3, 64>>>(d, 7);",
               "t<int, 2> 3 64 7");
        addRow("a vector",
               "std::vector<int> v(600); v.push_back(1); k<<<v.size() / 100, 32>>>(d, v.size());",
               "k 6 32 601");
        addRow("a list of sizes",
               "std::vector<int> sizes = {640, 1280}; for (int n : sizes) k<<<n / 64, 64>>>(d, n);",
               "k 10 64 640");
        addRow("a macro",
               "#define RUN(f, n, ...) f<<<(n) / 32, 32>>>(__VA_ARGS__)\nRUN(k, 96, d, 7);",
               "k 3 32 7");
        addRow("spaces in the brackets", "k << <3, 64 >> > (d, 7);", "k 3 64 7");
        addRow("a lambda",
               "int b = 32; auto byCopy = [=](int g) { return g * b; }; auto run = [&] { k<<<2, "
               "b>>>(d, byCopy(3)); }; b = 64; run();",
               "k 2 64 96");
        addRow("a timed lambda",
               "float timed(std::function<void()> f, int times) { for (int i = 0; i < times; ++i) "
               "f(); return 0; }\ntimed([&]() { k<<<3, 64>>>(d, 7); }, 100000);",
               "k 3 64 7");
        addRow("a pointer type",
               "typedef void (*Kernel)(int*, int);\nKernel f = &t<int, 2>; (*f)<<<3, 64>>>(d, 7);",
               "t<int, 2> 3 64 7");
        addRow("a variadic wrapper",
               "template <class K, class... A> void run(K f, int g, A&&... all) { f<<<g, "
               "64>>>(std::forward<A>(all)...); }\nrun(k, 3, d, 7);",
               "k 3 64 7");
        addRow("a template argument",
               "template <void (*K)(int*, int)> void run(int* p) { K<<<3, 64>>>(p, 7); "
               "}\nrun<t<int, 4>>(d);",
               "t<int, 4> 3 64 7");
        addRow("a table",
               "void (*table[])(int*, int) = {k, t<int, 2>};\nint last = sizeof(table) / "
               "sizeof(table[0]) - 1; table[last]<<<3, 64>>>(d, 7);",
               "t<int, 2> 3 64 7");
        addRow("a table of structs",
               "struct Row { const char* name; void (*f)(int*, int); int b; };\nRow rows[] = "
               "{{\"a\", t<int, 3>, 96}, {\"b\", k, 32}}; for (const auto& row : rows) row.f<<<2, "
               "row.b>>>(d, 7);",
               "t<int, 3> 2 96 7");
        addRow("a specialisation",
               "template <int B> void run(int* p) { run<B / 2>(p); } template <> void run<32>(int* "
               "p) { k<<<3, 32>>>(p, 7); }\nrun<128>(d);",
               "k 3 32 7");
        addRow("cudaLaunchKernel",
               "int n = 7; void* all[] = {&d, &n}; cudaLaunchKernel((void*)k, dim3(3, 2), "
               "dim3(64), all, 0, 0);",
               "k 6 64 7");
        addRow("a cooperative launch",
               "int n = 7; void* all[] = {(void*)&d, (void*)&n}; "
               "cudaLaunchCooperativeKernel((const void*)t<int, 2>, 3, 64, all);",
               "t<int, 2> 3 64 7");
        addRow("cudaLaunchKernelEx",
               "cudaLaunchConfig_t c = {0}; c.gridDim = dim3(3); c.blockDim = {32, 2}; c.numAttrs "
               "= 0; cudaLaunchKernelEx(&c, k, d, 7);",
               "k 3 64 7");
        addRow("a graph's node",
               "int n = 7; void* all[] = {&d, &n}; cudaKernelNodeParams p = {}; p.func = (void*)k; "
               "p.gridDim = dim3(3); p.blockDim = dim3(64); p.kernelParams = all; cudaGraphNode_t "
               "node; cudaGraphAddKernelNode(&node, graph, NULL, 0, &p);",
               "k 3 64 7");
        addRow("after long work on the host",
               "int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\nfloat s = fib(40); "
               "for (int i = 0; i < 4096; ++i) for (int j = 0; j < 4096; ++j) for (int m = 0; m < "
               "4096; ++m) s += m; k<<<3, 64>>>(d, 7);",
               "k 3 64 7");
        addRow("no arguments",
               "int b = argc > 1 ? atoi(argv[1]) : 64; for (int i = 1; i < argc; ++i) if "
               "(!strcmp(argv[i], \"-b\")) b = 8; k<<<3, b>>>(d, 7);",
               "k 3 64 7");

        addRow("after a toy launch", "k<<<1, 1>>>(d, 1); k<<<64, 256>>>(d, 7);", "k 64 256 7");
        addRow("after a smaller launch",
               "void run(int* p, int n) { k<<<n / 64, 64>>>(p, n); }\nrun(d, 1024); run(d, 65536);",
               "k 1024 64 65536");
        addRow("after a launch on nothing", "k<<<8, 64>>>(d, 0); k<<<8, 64>>>(d, 512);",
               "k 8 64 512");
        addRow("the one that is timed",
               "k<<<8, 64>>>(d, 2); for (int i = 0; i < 10; ++i) k<<<8, 64>>>(d, 3);", "k 8 64 3");
        addRow("after one that is called a warm-up",
               "void first(int* p) {\n// Warm up.\nk<<<8, 64>>>(p, 2); }\nfirst(d); t<int, 2><<<8, "
               "64>>>(d, 3);",
               "t<int, 2> 8 64 3");
        addRow(
            "next to its warm-up",
            "void both(int* p) {\n// warm-up\nk<<<1, 64>>>(p, 2);\nk<<<8, 64>>>(p, 3); }\nboth(d);",
            "k 8 64 3");
        addRow("after an idle kernel",
               "__global__ void spin(long n) { while (clock64() < n) {} }\nspin<<<80, 256>>>(5); "
               "k<<<1, 32>>>(d, 7);",
               "k 1 32 7");
        addRow("after the data is set up",
               "__global__ void initData(int* a) { a[threadIdx.x] = 0; }\ninitData<<<8, 64>>>(d); "
               "k<<<8, 64>>>(d, 7);",
               "k 8 64 7");
        addRow("the first pass of several",
               "for (int n = 4096; n > 1; n /= 64) k<<<n / 64, 64>>>(d, n);", "k 64 64 4096");
    }

    void aLaunchIsFollowedExactly() {
        QFETCH(const QString, host);
        Diagnostics notes;
        const Translation translation = test::translated(programOf(host), notes);
        QTEST(launchesOf(translation.program), "expected");
        QVERIFY2(test::listed(notes).contains("taken from here"), qPrintable(test::listed(notes)));
        QVERIFY(std::ranges::count(translation.outline.assumptions, Assumption::Kind::Contents,
                                   &Assumption::kind) ==
                std::ssize(translation.outline.assumptions));
    }

    void whatIsNotFollowedIsOnTheRecord_data() {
        addColumns(); // Each assumption, with its alternatives.
        addRow("an unknown branch",
               "int b = 256; if (getenv(\"SMALL\")) b = 64; k<<<2, b>>>(d, 7);", "block=256/64");
        addRow("an unknown choice", "k<<<2, 32>>>(d, wide() ? 8 : 4);", "n=8/4");
        addRow("one of two launches", "if (wide()) k<<<2, 64>>>(d, 7); else k<<<4, 32>>>(d, 7);",
               "grid=2/4 block=64/32");
        addRow("an unknown continue",
               "for (int b = 32; b <= 64; b *= 2) { if (skips()) continue; k<<<2, b>>>(d, 7); }",
               "grid=2 block=32/64");
        addRow("an unknown return",
               "int size() { if (small()) return 32; return 256; }\nk<<<2, size()>>>(d, 7);",
               "block=256/32");
        addRow("a call that may take a reference",
               "int g = 2; const int b = 64; tune(g, b); k<<<g, b>>>(d, 7);", "grid=2");
        addRow("a statement that is not read",
               "int b = 64; asm(\"\" : \"+r\"(b)); k<<<2, b>>>(d, 7);", "block=64");
        addRow("an estimate",
               "int g, b; cudaOccupancyMaxPotentialBlockSize(&g, &b, k); k<<<g, b>>>(d, 7);",
               "grid=264 block=1024");
        addRow("a case",
               "int which = atoi(argv[1]); switch (which) { case 3: k<<<2, 32>>>(d, 7); break; "
               "case 4: k<<<2, 64>>>(d, 7); }",
               "which=3/4");
        addRow("one of two variables",
               "int b = 32, c = 1; int* p = wide() ? &c : &b; *p = 64; k<<<2, b>>>(d, 7);",
               "block=32");
        addRow("a function in another file",
               "int b = 32; void configure();\nconfigure(); k<<<2, b>>>(d, 7);", "block=32");
        addRow("a thread", "std::thread worker([&] { k<<<2, 32>>>(d, 7); });", "grid=2 block=32");
        addRow("dead code", "bool on = false; if (on) k<<<2, 32>>>(d, 7);", "grid=2 block=32");
        addRow("an unknown entry of a table",
               "void (*table[])(int*, int) = {k, t<int, 2>};\ntable[choice()]<<<2, 32>>>(d, 7);",
               "grid=2 block=32");
    }

    void whatIsNotFollowedIsOnTheRecord() {
        QFETCH(const QString, host);
        Diagnostics notes;
        const Outline outline = test::translated(programOf(host), notes).outline;
        QStringList record;
        for (const Assumption& each : outline.assumptions)
            if (each.kind != Assumption::Kind::Contents)
                record << QString::fromStdString(fmt::format("{}={}{}{}", each.name, each.value,
                                                             each.alternatives.empty() ? "" : "/",
                                                             fmt::join(each.alternatives, "/")));
        QTEST(record.join(' '), "expected");
        QVERIFY(!test::listed(notes).contains("taken from here"));
        QCOMPARE(std::ranges::count(notes, codes::kAssumedLaunch, &Diagnostic::code), 1);
        QVERIFY(!outline.hostLaunchesKnown);
    }

    void namingAnInstanceGivesTheCaseThatLaunchesIt() {
        Scenario scenario =
            programOf("int width = atoi(argv[1]); switch (width) { case 2: t<int, "
                      "2><<<1, 32>>>(d, 7); break; case 4: t<int, 4><<<width, 32>>>(d, 7); }");
        scenario.overrides.kernel = "t<int, 4>";
        Diagnostics notes;
        const Translation translation = test::translated(scenario, notes);
        QCOMPARE(launchesOf(translation.program), "t<int, 4> 4 32 7");
        QCOMPARE(std::ranges::count(translation.outline.assumptions, "width", &Assumption::name),
                 0);
    }

    void aPastedLaunchIsRead_data() {
        addColumns();
        addRow("with its variables",
               "const int N = 640;\ndim3 block(N / 10), grid(N / block.x);\ngrid.y = 2;\nk<<<grid, "
               "block>>>(d, N);",
               "k 20 64 640");
        addRow("among prose", "I call it like this:\n...\nk<<<3, 64>>>(d, 7)", "k 3 64 7");
        addRow("in a loop", "for (int i = 2; i < 9; i++) {\n k<<<i, 64>>>(d, 7);\n}", "k 2 64 7");
        addRow("with a size that is not declared", "k<<<(n + 255) / 256, 256>>>(d, n);",
               "k 4 256 1024");
    }

    void aPastedLaunchIsRead() {
        QFETCH(const QString, host);
        QTEST(launchesOf(test::translated(test::scenarioOf(kKernels + host)).program), "expected");
    }

    void aGivenValueIsNotPutBackIntoWhatDerivesFromIt() {
        const Scenario scenario = programOf("void run(int* p, int n) { t<int, 1><<<n / 32, "
                                            "32>>>(p, 1); }\nint n = 4096; run(d, n / 2);",
                                            "n=256");
        QCOMPARE(test::translated(scenario).program.launches.at(0).grid.x, 4U);
    }

    void aGuessedSizeDecidesTheBranchesThatTestIt() {
        const Scenario scenario = programOf(
            "int n = atoi(argv[1]), b; if (n < 512) b = 64; else b = 256; k<<<2, b>>>(d, n);");
        QCOMPARE(launchesOf(test::translated(scenario).program), "k 2 256 1024");
    }

    void everyLaunchIsPlannedOnce_data() {
        addColumns();
        addRow("repeated",
               "for (int i = 0; i < 100000; ++i) { k<<<2, 32>>>(d, 7); t<int, 2><<<1, 64>>>(d, i < "
               "3); }",
               "k 2 32 7; t<int, 2> 1 64 1; t<int, 2> 1 64 0, not known");
        addRow("a solver",
               "int* e; cudaMalloc(&e, 1 << 26); for (int i = 0; i < 1000; ++i) { k<<<2, 32>>>(d, "
               "7); std::swap(d, e); }",
               "k 2 32 7");
        addRow(
            "passes",
            "for (int n = 64; n > 1; n /= 8) k<<<n / 8, 8>>>(d, n); if (false) k<<<9, 9>>>(d, 9);",
            "k 8 8 64; k 1 8 8");
        addRow("an argument may change it", "k<<<2, argc > 1 ? atoi(argv[1]) : 32>>>(d, 7);",
               "k 2 32 7, not known");
        addRow("an argument may change the second",
               "k<<<2, 32>>>(d, 7); k<<<2, argc > 1 ? atoi(argv[1]) : 32>>>(d, 7);",
               "k 2 32 7; k 2 32 7, not known");
        addRow("either of two", "if (wide()) k<<<2, 64>>>(d, 7); else k<<<4, 32>>>(d, 7);",
               "k 2 64 7; k 4 32 7, not known");
    }

    void everyLaunchIsPlannedOnce() {
        QFETCH(const QString, host);
        Scenario scenario = programOf(host);
        scenario.overrides.everyHostLaunch = true;
        const Translation translation = test::translated(scenario);
        QTEST(launchesOf(translation.program) +
                  (translation.outline.hostLaunchesKnown ? "" : ", not known"),
              "expected");
    }

    void buffersHoldWhatTheHostGivesThem_data() {
        addColumns(); // Elements 1022 to 1025 of the 4096 in `h`.
        addRow("rows",
               "for (int r = 0; r < 4; r++) for (int c = 0; c < 1024; c++) h[r * 1024 + c] = r * "
               "10000 + c;",
               "1022 1023 10000 10001");
        addRow("columns",
               "for (int r = 0; r < 64; r++) for (int c = 0; c < 64; c++) h[c * 64 + r] = r;",
               "62 63 0 1");
        addRow("backwards", "for (int i = 4095; i >= 0; --i) h[4095 - i] = i;",
               "3073 3072 3071 3070");
        addRow(
            "through a function",
            "for (int i = 0; i < 4096; ++i) { int half = i / 2; h[i] = i % 2 ? -1 : twice(half); }",
            "1022 -1 1024 -1");
        addRow("interleaved",
               "int2* p = (int2*)h; for (int i = 0; i < 2048; ++i) { p[i].x = i; p[i].y = 5; }",
               "511 5 512 5");
        addRow("bytes", "memset(h, 0xff, 4096 * 4); h[1023] = 3;", "-1 3 -1 -1");
        addRow("iota",
               "std::vector<int> v(4096); std::iota(v.begin(), v.end(), 10); memcpy(h, v.data(), "
               "4096 * 4);",
               "1032 1033 1034 1035");
        addRow("carried from one to the next",
               "h[0] = 0; for (int i = 1; i < 4096; ++i) h[i] = h[i - 1] + 2;", "not known");
        addRow("only if", "for (int i = 0; i < 4096; ++i) h[i] = i; if (sorted()) h[1023] = 0;",
               "not known");
        addRow("shuffled", "std::iota(h, h + 4096, 0); std::random_shuffle(h, h + 4096);",
               "not known");
    }

    void buffersHoldWhatTheHostGivesThem() {
        QFETCH(const QString, host);
        const Scenario scenario = programOf(
            "int twice(int x) { return 2 * x; }\nint* h = (int*)malloc(4096 * 4);" + host +
            "cudaMemcpy(d, h, 4096 * 4, cudaMemcpyHostToDevice); k<<<1, 32>>>(d, 7);");
        QTEST(valuesOf(test::translated(scenario).program.arrays.at(0), 1022), "expected");
    }

    void symbolsAndStructsDecideAddresses_data() {
        QTest::addColumn<int>("compiler");
        QTest::newRow("as written") << static_cast<int>(Compiler::Builtin);
        QTest::newRow("by default") << static_cast<int>(Compiler::Auto);
    }

    void symbolsAndStructsDecideAddresses() {
        QFETCH(const int, compiler);
        Scenario scenario = test::scenarioOf(R"(
            __constant__ int step; __constant__ int steps[3];
            struct View { int* data; int strides[2]; };
            __global__ void k(View v) { v.data[threadIdx.x * step * steps[2] * v.strides[1]] = 0; }
            int main() {
                int two = 2, all[] = {9, 2};
                cudaMemcpyToSymbol(step, &two, sizeof two);
                cudaMemcpyToSymbol(steps, all, sizeof all, sizeof(int));
                View v{nullptr, {1, 1}};
                cudaMalloc(&v.data, 512);
                k<<<1, 32>>>(v);
            })");
        scenario.overrides.settings.compiler = static_cast<Compiler>(compiler);
        const Run run = simulate(scenario);
        // 32 ints that are 16 bytes apart.
        QCOMPARE(test::counterOf(run, "global.store.sectors"), 16U);
        QCOMPARE(run.outline.assumptions.size(), 0U);
        QCOMPARE(test::listed(run.diagnostics, Severity::Warning), "");
    }

    void theHostChoosesBanksAndSplit_data() {
        QTest::addColumn<QString>("arch");
        QTest::addColumn<QString>("host");
        QTest::addColumn<int>("bankBytes");
        QTest::addColumn<int>("l1Kb"); // Zero if it is left to the driver.
        const QString banks = "cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte);";
        const QString l1 = "cudaDeviceSetCacheConfig(cudaFuncCachePreferL1);";
        const QString carve =
            "cudaFuncSetAttribute(k, cudaFuncAttributePreferredSharedMemoryCarveout, %1);";
        QTest::newRow("the device") << "k40" << banks + l1 << 8 << 48;
        QTest::newRow("the kernel wins")
            << "k40"
            << "cudaFuncSetCacheConfig(k, cudaFuncCachePreferEqual); cudaFuncSetSharedMemConfig(k, "
               "cudaSharedMemBankSizeFourByte);" +
                   banks + l1
            << 4 << 32;
        QTest::newRow("no preference of its own")
            << "fermi" << l1 + "cudaFuncSetCacheConfig(k, cudaFuncCachePreferNone);" << 4 << 48;
        QTest::newRow("another kernel")
            << "k40"
            << "cudaFuncSetCacheConfig(t<int, 1>, cudaFuncCachePreferL1);" << 4 << 0;
        QTest::newRow("too late") << "k40"
                                  << "k<<<1, 32>>>(d, 7);" + banks + "return 0;" << 4 << 0;
        QTest::newRow("not asked for") << "k40"
                                       << "if (argc > 1) " + banks << 4 << 0;
        QTest::newRow("directives win") << "k40"
                                        << "//@ bank-mode 4\n//@ l1 32\n" + banks + l1 << 4 << 32;
        QTest::newRow("with a launch line")
            << "k40"
            << "//@ buffer int b[32]\n//@ launch k<<<1, 32>>>(b, 1)\n" + banks << 8 << 0;
        QTest::newRow("no such banks") << "h100" << banks << 4 << 0;
        // Half of 228 KB is rounded up to 132 KB, of 256 KB in all.
        QTest::newRow("a carve-out") << "h100" << l1 + carve.arg(50) << 4 << 124;
        QTest::newRow("all of it")
            << "h100" << carve.arg("cudaSharedmemCarveoutMaxShared") << 4 << 28;
    }

    void theHostChoosesBanksAndSplit() {
        QFETCH(const QString, arch);
        QFETCH(const QString, host);
        Scenario scenario = programOf(host + "k<<<1, 32>>>(d, 7);");
        scenario.overrides.settings.arch = arch.toStdString();
        const Run run = simulate(scenario);
        QCOMPARE(test::listed(run.diagnostics, Severity::Warning), "");
        QTEST(run.machine.bankBytes, "bankBytes");
        QTEST(run.machine.l1Kb.value_or(0), "l1Kb");
    }

    void anArgumentHasASlider_data() {
        addColumns();
        addRow("a variable", "int count = 7; k<<<1, 32>>>(d, count);", "count=7");
        addRow("a number", "k<<<1, 32>>>(d, 7);", "n=7");
        addRow("a product", "int w = 2, h = 3; k<<<1, 32>>>(d, w * h);", "n=6");
        addRow("a macro", "#define COUNT 7\nk<<<1, 32>>>(d, COUNT);", "COUNT=7");
    }

    void anArgumentHasASlider() {
        QFETCH(const QString, host);
        const auto sliders = test::translated(programOf(host)).outline.parameters;
        QCOMPARE(sliders.size(), 1U);
        const QString name = QString::fromStdString(sliders[0].name);
        QTEST(name + '=' + QString::number(sliders[0].value), "expected");
        QCOMPARE(launchesOf(test::translated(programOf(host, name + "=9")).program), "k 1 32 9");
    }

    void endlessOrHugeHostCodeStillGivesItsLaunch_data() {
        QTest::addColumn<QString>("host");
        QTest::newRow("an endless loop") << "while (true) k<<<3, 64>>>(d, 7);";
        QTest::newRow("an endless goto") << "again: k<<<3, 64>>>(d, 7); goto again;";
        QTest::newRow("endless recursion")
            << "void f(int* p) { k<<<3, 64>>>(p, 7); f(p); f(p); }\nf(d);";
        QTest::newRow("many branches")
            << "int x = 0;" + QString("if (g()) ++x;").repeated(3000) + "k<<<3, 64>>>(d, 7);";
        QTest::newRow("deep loops")
            << "int x = 0; k<<<3, 64>>>(d, 7);" +
                   QString("for (int i = 0; i < 99; ++i, ++x)").repeated(60) + ";";
        QTest::newRow("a long sum")
            << "k<<<3, 64>>>(d, 7); int x = 1" + QString("+ 1").repeated(20000) + ";";
        QTest::newRow("a class that holds itself")
            << "struct S : S { S a, b; }; typedef U U;\nk<<<3, 64>>>(d, 7); S s; U u;";
    }

    void endlessOrHugeHostCodeStillGivesItsLaunch() {
        QFETCH(const QString, host);
        QCOMPARE(launchesOf(test::translated(programOf(host)).program), "k 3 64 7");
    }
};

WARPSCOPE_TEST(HostCodeTest)
#include "host_code_test.moc"
