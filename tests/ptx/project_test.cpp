// Files as projects have them, which the real compiler reads. Counts are by hand, for one warp
// unless the host code says otherwise.

#include "app/platform/compile_commands.h"
#include "app/platform/disk_files.h"
#include "app/platform/open_input.h"
#include "model/report/report_json.h"
#include "model/scenario/sandbox.h"
#include "model/whatif/assumption_trials.h"
#include "tests/ptx/ptx_support.h"
#include "tests/support/scratch_folder.h"

#include <nlohmann/json.hpp>

using namespace warpscope;
using namespace warpscope::test;

namespace {

Scenario scenarioIn(const ScratchFolder& folder, const std::string& text, bool oneWarp = true) {
    Scenario scenario{text, "main.cu", std::filesystem::canonical(folder.path()), {}, diskFiles()};
    if (oneWarp) {
        scenario.overrides.grid = Dim3{1};
        scenario.overrides.block = Dim3{32};
    }
    return scenario;
}

Run runProject(const ScratchFolder& folder, const std::string& text, bool oneWarp = true) {
    return runWith(Compiler::Nvrtc, scenarioIn(folder, text, oneWarp));
}

/// "store a.cuh:2 < :4", a line each: where an access is written, and its calls.
QString trailsOf(const Run& run) {
    QStringList lines;
    for (const SiteReport& each : run.report.launches.at(0).sites) {
        QStringList places;
        for (const SourcePlace& place : each.site.trail)
            places << QString("%1:%2").arg(place.file.c_str()).arg(place.range.line);
        lines << QString("%1 %2").arg(nameOf(each.site.op), places.join(" < "));
    }
    lines.sort();
    return lines.join('\n');
}

constexpr const char* kUnrolledPtx = R"(.version 8.0
.target sm_90a
.address_size 64
.visible .entry twice(.param .u64 .ptr .global twice_param_0, .param .u32 twice_param_1)
.reqntid 64
{
.reg .b32 %r<4>; .reg .b64 %rd<4>;
.loc 1 2 0
ld.param.u64 %rd0, [twice_param_0];
ld.param.u32 %r1, [twice_param_1];
mov.u32 %r0, %tid.x;
mul.wide.u32 %rd1, %r0, %r1;
add.u64 %rd2, %rd0, %rd1;
.loc 1 4 20
st.global.u32 [%rd2], %r0;
st.global.u32 [%rd2 + 4096], %r0;
ret;
}
.file 1 "/far/away/twice.py"
)";

constexpr const char* kUnrolledPython = "@triton.jit\ndef twice(out, step, BLOCK: tl.constexpr):\n"
                                        "    i = tl.arange(0, BLOCK)\n"
                                        "    tl.store(out + i * step,\n             i)\n";

} // namespace

class ProjectTest : public QObject {
    Q_OBJECT

private slots:
    void realCppRuns_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<int>("sectors");
        QTest::newRow("a template that is only declared") << R"(
template <int N> struct Pitch;
template <> struct Pitch<32> { static constexpr int value = 2; };
__global__ void k(float* o) { o[threadIdx.x * Pitch<32>::value] = 1; })"
                                                          << 8;
        QTest::newRow("a tensor map") << R"(#include <cuda.h>
__global__ void k(const __grid_constant__ CUtensorMap map, float* o) { o[threadIdx.x] = 1; })"
                                      << 4;
        QTest::newRow("a class that host code shares") << R"(#include <iostream>
#include <map>
#define BOTH __host__ __device__
struct Log { std::map<int, int> seen; };
struct Uses { Log log; };
template <class T> struct Step { T by; BOTH T of(int i) const { return i * by; }
    friend std::ostream& operator<<(std::ostream& o, Step s) { return o << s.by; } };
#ifdef OLD
void report(int a) {
#else
void report() {
#endif
    std::cout << "done"; }
__global__ void k(float* o) { o[Step<int>{4}.of(threadIdx.x)] = 1; })"
                                                       << 16;
        QTest::newRow("an accessor of halves") << R"(#include <torch/extension.h>
__global__ void k(torch::PackedTensorAccessor32<at::Half, 2, torch::RestrictPtrTraits> t) {
    t[threadIdx.x][0] += t[0][1] * 2;
}
void start(torch::Tensor t) { TORCH_CHECK(t.is_cuda()); }
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("start", &start); }
//@ param t_size_1 = 4)" << 8;
        // Four rows of 2 floats share a sector, and rows of 4 floats come two to a sector: 8 + 16.
        QTest::newRow("accessors that host code sizes") << R"(#include <torch/extension.h>
__global__ void k(torch::PackedTensorAccessor32<float, 2> a, torch::PackedTensorAccessor32<float, 3> b) {
    a[threadIdx.x][0] = b[threadIdx.x][0][0] = 1;
}
void start(torch::Tensor in, torch::Tensor flat) {
    const auto width = in.size(1);
    auto like = torch::zeros_like(in), folded = flat.reshape({-1, 2, width});
    k<<<1, 32>>>(like.packed_accessor32<float, 2>(), folded.packed_accessor32<float, 3>());
}
//@ param width = 2)" << 24;
        QTest::newRow("a launch that our reader refuses") << R"(
template <class T> struct Twice { static __device__ T of(T i) { return 2 * i; } };
template <template <class> class F> __global__ void k(float* o) { o[F<int>::of(threadIdx.x)] = 1; }
//@ kernel k<Twice>)" << 8;
    }

    void realCppRuns() {
        if (!canCompile())
            QSKIP("NVRTC was not found");
        QFETCH(QString, text);
        const Run run = runProject({}, text.toStdString());
        QCOMPARE(errorsOf(run), "");
        QTEST(static_cast<int>(counterOf(run, "global.store.sectors")), "sectors");
    }

    void nvccTakesWhatNeedsTheLibrary() {
        if (!installedToolkit()->has(Toolkit::Tool::Nvcc))
            QSKIP("nvcc was not found");
        const Run run = runProject({}, R"(#include <ratio>
__global__ void k(float* o) { o[threadIdx.x * std::ratio<8, 2>::num] = 1; })");
        QCOMPARE(errorsOf(run), "");
        QCOMPARE(counterOf(run, "global.store.sectors"), 16U);
    }

    void hostCodeGivesTypesShapeAndArguments() {
        if (!canCompile())
            QSKIP("NVRTC was not found");
        Scenario scenario = scenarioIn({}, R"(#include <iostream>
#include <thrust/device_vector.h>
template <class T, class Pitch> struct View { T* data; Pitch pitch; };
template <class T, class Pitch> View<T, Pitch> viewOf(T* data, Pitch pitch) { return {data, pitch}; }
__global__ void fill(double* a) { a[threadIdx.x] = 0; }
template <class V> __global__ void k(V v) { v.data[(blockIdx.x * 32 + threadIdx.x) * v.pitch] = 1; }
template <class V> void start(V v, int n) { auto kernel = k<V>; kernel<<<n / 32, 32>>>(v); }
int main(int argc, char** argv) {
    int n = 96;
    if (argc > 1) n = atoi(argv[1]);
    thrust::device_vector<double> d(2 * n + 1);
    std::cout << "n = " << n << std::endl;
    fill<<<1, 32>>>(d.data().get());
    start(viewOf(d.data().get() + 1, short{2}), n);
    if (d[0] != 1) std::cerr << "wrong";
}
//@ kernel k)",
                                       false);
        // Doubles 16 bytes apart take 16 sectors a warp.
        const Run run = runWith(Compiler::Nvrtc, scenario);
        QCOMPARE(errorsOf(run), "");
        QVERIFY2(run.outline.assumptions.empty(), qPrintable(messagesOf(run)));
        QCOMPARE(counterOf(run, "global.store.sectors"), 3U * 16);
        scenario.overrides.defines["n"] = "160";
        QCOMPARE(counterOf(runWith(Compiler::Nvrtc, scenario), "global.store.sectors"), 5U * 16);
    }

    void aProgramThatNeedsAnOptionGetsOneThatItTestsFor() {
        if (!canCompile())
            QSKIP("NVRTC was not found");
        const Run run = runProject({}, R"(template <class T> struct View { T* data; int pitch; };
template <class V> __global__ void k(V v) { v.data[threadIdx.x * v.pitch] = 1; }
void start(char order, float* a, int n) { if (order == 'T') k<<<n, 32>>>(View<float>{a, 2}); }
int main(int argc, char** argv) {
    int n = 3;
    char order = 'N';
    if (argc > 1) order = argv[1][0];
    float* a;
    cudaMalloc(&a, 256);
    start(order, a, n);
})",
                                   false);
        QVERIFY2(messagesOf(run).contains("with order = 'T'"), qPrintable(messagesOf(run)));
        QCOMPARE(counterOf(run, "global.store.sectors"), 3U * 8);
    }

    void aNamedInstanceTakesItsOwnLaunch() {
        for (const unsigned threads : {64U, 256U}) {
            const Run run = runWith(Compiler::Builtin, {fmt::format(R"(
template <int B> __global__ void k(float* a, int n) {{ for (int i = threadIdx.x; i < n; i += B) a[i] = 1; }}
void start(float* a, int n) {{ if (n < 1024) k<64><<<1, 64>>>(a, n); else k<256><<<1, 256>>>(a, n); }}
//@ kernel k<{}>)",
                                                                    threads)});
            QCOMPARE(errorsOf(run), "");
            QCOMPARE(run.report.launches.at(0).shape.block.x, threads);
        }
    }

    void anAccessIsPlacedWhereItIsWritten_data() {
        QTest::addColumn<int>("compiler");
        QTest::newRow("as written") << static_cast<int>(Compiler::Builtin);
        QTest::newRow("as compiled") << static_cast<int>(Compiler::Nvrtc);
    }

    void anAccessIsPlacedWhereItIsWritten() {
        QFETCH(int, compiler);
        if (static_cast<Compiler>(compiler) == Compiler::Nvrtc && !canCompile())
            QSKIP("NVRTC was not found");
        const ScratchFolder folder;
        folder.write("lib/put.cuh",
                     "__device__ inline void put(float* p, int i) {\n p[i] = 1;\n}\n");
        folder.write("lib/row.cuh",
                     "#include \"put.cuh\"\n__device__ inline void row(float* p) {\n\n"
                     " put(p, threadIdx.x);\n}\n");
        const Run run =
            runWith(static_cast<Compiler>(compiler),
                    scenarioIn(folder, "#include \"lib/row.cuh\"\n"
                                       "__global__ void k(float* a, float* b) {\n row(a);\n"
                                       " put(b, 2 * threadIdx.x);\n}\n"));
        QCOMPARE(trailsOf(run),
                 "store lib/put.cuh:2 < :4\nstore lib/put.cuh:2 < lib/row.cuh:4 < :3");
        const auto site = nlohmann::json::parse(reportJsonText(run))["launches"][0]["sites"][0];
        QCOMPARE(site["file"].get<std::string>(), "lib/put.cuh");
        QCOMPARE(site["line"].get<int>(), 2);
        QCOMPARE(site["text"].get<std::string>(), "p[i]");
    }

    void onlyAChangeIsCompiledAgain() {
        if (!canCompile())
            QSKIP("NVRTC was not found");
        const ScratchFolder folder;
        const ScratchFolder cache;
        const QByteArray usual = qgetenv("WARPSCOPE_CACHE");
        const auto restore = qScopeGuard([&] { qputenv("WARPSCOPE_CACHE", usual); });
        qputenv("WARPSCOPE_CACHE", cache.path().string().c_str());
        const auto answers = [&] {
            return QDir(cache.path() / "toolkit-1").entryList(QDir::Files).size();
        };
        const auto sectorsWith = [&](int step) {
            folder.write(
                "step.h",
                fmt::format("template <class T> struct S {{ static const T by = {}; }};", step));
            const Run run = simulateAndWeigh(
                withToolkit(scenarioIn(
                    folder,
                    "#include \"step.h\"\ntemplate <class T> struct Wrap { T* p; int first; };\n"
                    "__global__ void k(Wrap<float> w) { w.p[32 * w.first + threadIdx.x * "
                    "S<int>::by] = 1; }\n"
                    "//@ compiler nvrtc")),
                {});
            return counterOf(run, "global.store.sectors");
        };
        QCOMPARE(sectorsWith(1), 4U);
        QCOMPARE(sectorsWith(1), 4U);
        QCOMPARE(answers(), 1); // The trials of other values for w.first compiled nothing either.
        QCOMPARE(sectorsWith(2), 8U);
        QCOMPARE(answers(), 2);
    }

    void onlyHeadersThatAreReachedCountAsRead() {
        if (!canCompile())
            QSKIP("NVRTC was not found");
        const ScratchFolder folder;
        folder.write("private.h", "");
        folder.write("nvrtc_only.h", "template <class T> struct Wrap { T* p; };");
        const Run run =
            runProject(folder, "#ifdef OTHER\n#include \"private.h\"\n#endif\n"
                               "#ifdef __CUDACC_RTC__\n#include \"nvrtc_only.h\"\n#endif\n"
                               "__global__ void k(Wrap<int> w) { w.p[0] = 1; }");
        QCOMPARE(errorsOf(run), "");
        const std::vector<FileRead> reads = run.scenario.filesRead->reads();
        QCOMPARE(reads.size(), 1U);
        QCOMPARE(reads[0].name, "nvrtc_only.h");
    }

    void aHeaderOutsideStopsOnlyIfItIsReached() {
        if (!canCompile())
            QSKIP("NVRTC was not found");
        const ScratchFolder outside;
        outside.write("other.h", "#error leaked\n");
        const std::string kernel =
            "template <class T> struct S; __global__ void k(S<int>* s, int* a) { a[0] = 1; }";
        const std::string include =
            fmt::format("#include \"{}\"\n", utf8Of(outside.path() / "other.h"));
        QCOMPARE(errorsOf(runProject({}, "#ifdef OTHER\n" + include + "#endif\n" + kernel)), "");
        const QString errors =
            errorsOf(runProject({}, "#ifdef __CUDACC_RTC__\n" + include + "#endif\n" + kernel));
        QVERIFY2(errors.contains("outside the folders") && !errors.contains("leaked"),
                 qPrintable(errors));
    }

    void theBuildGivesFoldersAndMacros_data() {
        QTest::addColumn<QString>("entry");
        QTest::newRow("a command")
            << R"("command": "nvcc -I../inc -I/gone '-DSTEP=(1 + 1)' -DUNUSED -c ../src/k.cu")";
        QTest::newRow("arguments")
            << R"("arguments": ["nvcc", "-isystem", "../inc", "-D", "STEP=2", "k.cu"])";
        QTest::newRow("an options file")
            << R"("command": "nvcc -DSTEP=2 --options-file includes.rsp -x cu")";
    }

    void theBuildGivesFoldersAndMacros() {
        QFETCH(QString, entry);
        const ScratchFolder folder;
        folder.write("inc/deep/at.h", "#define AT (threadIdx.x * STEP)\n");
        folder.write("src/k.cu", "#include <deep/at.h>\n__global__ void k(float* a) { a[AT] = 1; "
                                 "}\n//@ grid 1\n//@ block 32");
        folder.write("build/includes.rsp", "-I\"../inc\"\n");
        folder.write(
            "build/compile_commands.json",
            fmt::format(
                R"([{{"directory": "{0}", "file": "../src/other.cu", "command": "nvcc -DSTEP=8"}},
                                     {{"directory": "{0}", "file": "../src/k.cu", {1}}}])",
                utf8Of(folder.path() / "build"), entry.toStdString()));
        Scenario scenario = openInput(folder.path() / "src/k.cu").scenario;
        applyBuildFlags(buildFlagsFor(folder.path() / "src/k.cu", folder.path() / "build"),
                        scenario);
        const Run run = runWith(Compiler::Builtin, scenario);
        QCOMPARE(messagesOf(run, Severity::Warning), "");
        QCOMPARE(counterOf(run, "global.store.sectors"), 8U);
    }

    void aFaultyBuildFileIsRefused() {
        const ScratchFolder folder;
        QVERIFY_THROWS_EXCEPTION(InputError, buildFlagsFor("k.cu", folder.path()));
        for (const char* text :
             {"", "[]", "{}", "[3]", R"([{"file": "k.cu"}])", R"([{"file": 1, "command": ""}])"}) {
            folder.write("compile_commands.json", text);
            QVERIFY_THROWS_EXCEPTION(InputError, buildFlagsFor("k.cu", folder.path()));
        }
    }

    void aMemberIsReadThroughAnAddressInARegister() {
        const Run run = runCompiled(R"(.version 8.0 .target sm_90 .address_size 64
.visible .entry k(.param .align 8 .b8 k_param_0[64]) { .reg .b32 %r<2>; .reg .b64 %rd<6>;
mov.b64 %rd0, k_param_0; add.s64 %rd1, %rd0, 48; ld.param.u64 %rd2, [%rd1+-16];
cvta.to.global.u64 %rd3, %rd2; mov.u32 %r0, %tid.x; mad.wide.u32 %rd4, %r0, 8, %rd3;
st.global.u32 [%rd4], %r0; ret; }
//@ grid 1
//@ block 32)");
        QCOMPARE(errorsOf(run), "");
        QCOMPARE(counterOf(run, "global.store.sectors"), 8U);
    }

    void ptxShowsItsPythonInOneRow() {
        const ScratchFolder folder;
        folder.write("twice.py", kUnrolledPython);
        Scenario scenario =
            scenarioIn(folder, std::string(kUnrolledPtx) + "//@ grid 1\n//@ param step = 4", false);
        const Run run = runWith(Compiler::Nvrtc, scenario);
        QCOMPARE(trailsOf(run), "store twice.py:4");
        const SiteReport& row = run.report.launches.at(0).sites.at(0);
        QCOMPARE(row.site.text, "tl.store(out + i * step, i)");
        QCOMPARE(row.tally.demand.requests, 2U * 2);
        QCOMPARE(counterOf(run, "global.store.sectors"), 4U * 4);
    }

    void aTritonCacheOpensWithItsLaunch() {
        const ScratchFolder cache;
        cache.write("HASH/twice.ptx", kUnrolledPtx);
        cache.write("HASH/twice.json", R"({"name": "twice", "num_warps": 2, "shared": 2048})");
        cache.write("HASH/__grp__twice.json", "{}");
        cache.write("HASH/twice.ttir",
                    "tt.func public @twice(%out: !tt.ptr<i32> {tt.divisibility = 16 : i32} "
                    "loc(\"out\"(#loc)), %step: i32 loc(\"step\"(#loc))) attributes {noinline = "
                    "false} {\n");
        for (const char* name : {"", "HASH", "HASH/twice.json"}) {
            Scenario scenario = openInput(cache.path() / name).scenario;
            scenario.overrides = {.grid = Dim3{1}, .defines = {{"step", "8"}}};
            const Run run = runWith(Compiler::Nvrtc, scenario);
            QCOMPARE(errorsOf(run), "");
            QCOMPARE(run.report.launches.at(0).shape.block.count(), 64U);
            QCOMPARE(run.report.launches.at(0).shape.dynamicSharedBytes, 2048U);
            QCOMPARE(counterOf(run, "global.store.sectors"), 4U * 8);
        }
        cache.write("HASH/twice.json", "{\"num_warps\": ");
        QVERIFY_THROWS_EXCEPTION(InputError, openInput(cache.path()));
    }
};

WARPSCOPE_TEST(ProjectTest)
#include "project_test.moc"
