#include "tests/ptx/ptx_support.h"

#include <fstream>

using namespace warpscope;
using namespace warpscope::test;

namespace {

constexpr const char* kOneWarp = "\n//@ grid 1\n//@ block 32\n";

struct WholeFile {
    const char* subject;
    const char* text;
    const char* counter;
    std::uint64_t value; ///< By hand, for one warp.
};

const std::vector<WholeFile> kWholeFiles{
    {"host code and standard names", R"(#include <iostream>
#include <cstdint>
#include "absent.h"
using namespace std;
__global__ void k(uint64_t* out) { out[std::min<uint32_t>(threadIdx.x, INT_MAX)] = FLT_MAX > 0; }
int main() { vector<int> v(4); cout << v[0] << endl; absent(); })",
     "global.store.sectors", 8},
    {"class templates and lambdas", R"(
template <class T, int Stride> struct View { T* p; __device__ T& operator()(int i) { return p[i * Stride]; } };
__global__ void k(float* out) { View<float, 4> v{out}; auto put = [&](int i) { v(i) = 1; }; put(threadIdx.x); })",
     "global.store.sectors", 16},
    {"a struct by value", R"(
template <class T> struct Span { int stride; T* p; };
__global__ void k(Span<float> s) { s.p[threadIdx.x * s.stride] = 1; }
//@ param param_0 = 1)",
     "global.store.sectors", 4},
    {"constants computed from others", R"(
const float kHalf = 0.5f; static const double kTwo = 1 / kHalf;
__global__ void k(int* out) { out[int(threadIdx.x * kTwo)] = 1; })",
     "global.store.sectors", 8},
    {"halves", R"(#include <cuda_fp16.h>
#include <cuda_bf16.h>
__global__ void k(half2* a, __nv_bfloat16* b) { int t = threadIdx.x; b[t] = __low2float(__hmul2(a[t], a[t])); })",
     "global.store.sectors", 2},
    {"cooperative groups", R"(#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
__global__ void k(int* out) {
    auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    int sum = cg::reduce(tile, (int)threadIdx.x, cg::plus<int>());
    cg::this_grid().sync();
    out[sum] = 1;
})",
     "global.store.sectors", 4},
    {"wmma", R"(#include <mma.h>
using namespace nvcuda::wmma;
__global__ void k(half* a, float* c) {
    fragment<matrix_a, 16, 16, 16, half, row_major> x; fragment<matrix_b, 16, 16, 16, half, col_major> y;
    fragment<accumulator, 16, 16, 16, float> z; fill_fragment(z, 0);
    load_matrix_sync(x, a, 64); load_matrix_sync(y, a + 1024, 64); mma_sync(z, x, y, z);
    store_matrix_sync(c, z, 64, mem_row_major);
})",
     "global.load.sectors", 64}, // eight 32-bit loads, of eight rows each
    {"recursion", R"(
__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
__global__ void k(int* out) { out[8 * fib(threadIdx.x % 8)] = 1; })",
     "global.store.sectors", 7},
    {"virtual calls", R"(
struct A { __device__ virtual int at(int) { return 0; } };
struct B : A { __device__ int at(int i) override { return 8 * i; } };
__global__ void k(int* out) { A a; B b; A* p = threadIdx.x < 4 ? &b : &a; out[p->at(threadIdx.x)] = 1; })",
     "global.store.sectors", 4},
    {"a texture object", R"(
__global__ void k(float* out, cudaTextureObject_t in) { out[threadIdx.x] = tex1Dfetch<float>(in, 2 * threadIdx.x); })",
     "texture.load.sectors", 8},
    {"a texture reference", R"(texture<float2, 1, cudaReadModeElementType> in;
__global__ void k(float2* out) { out[threadIdx.x] = tex1Dfetch(in, 2 * threadIdx.x); })",
     "texture.load.sectors", 16},
    {"the C++ library's constants", R"(#include <limits>
constexpr float kLowest = -INFINITY;
__global__ void k(float* out) { out[threadIdx.x % std::numeric_limits<char>::digits] = kLowest; })",
     "global.store.sectors", 1},
    {"a shuffle from before Volta", R"(
__global__ void k(int* out) { out[8 * __shfl(threadIdx.x, 0, 8)] = 1; })",
     "global.store.sectors", 4},
    {"a constant from a missing header", R"(#include "sizes.h"
struct Base {}; template <class T> struct S : Base {};
__global__ void k(int* out) { S<int> s; out[threadIdx.x * GAP] = 1; })",
     "global.store.sectors", 4},
    {"a snippet's bare load", "a[2 * tid]", "global.load.sectors", 8},
    {"a snippet's undeclared tile", "tile[32 * tid]", "shared.load.wavefronts", 32},
    {"a snippet's local array", "LocalArray[threadIdx.x]", "local.load.sectors", 32},
    {"a snippet's shared store", "__shared__ float s[64]; s[2 * tid] = 0",
     "shared.store.wavefronts", 2},
};

} // namespace

class WholeFileTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        if (!canCompile())
            QSKIP("NVRTC was not found");
    }

    void filesRunUnmodified_data() {
        QTest::addColumn<int>("row");
        for (std::size_t i = 0; i < kWholeFiles.size(); ++i)
            QTest::newRow(kWholeFiles[i].subject) << static_cast<int>(i);
    }

    void filesRunUnmodified() {
        QFETCH(int, row);
        const WholeFile& file = kWholeFiles[row];
        const Run run = runCompiled(std::string(file.text) + kOneWarp);
        QCOMPARE(errorsOf(run), "");
        QCOMPARE(counterOf(run, file.counter), file.value);
    }

    void autoCompilesKernelsButNotSnippets() {
        const auto compilerFor = [](const char* text) {
            return runWith(Compiler::Auto, {std::string(text) + kOneWarp}).outline.compiler;
        };
        QCOMPARE(compilerFor(kWholeFiles[1].text), usualFrontEnd());
        QCOMPARE(compilerFor("__global__ void k(int* a) { a[0] = 1; }"), usualFrontEnd());
        QCOMPARE(runWith(Compiler::Auto, {"a[tid] = 1;"}).outline.compiler, Compiler::Builtin);
    }

    void accessesOnOneLineAreToldApart() {
        const Run run =
            runCompiled("__global__ void k(int* a, int* b, int* c) { int i = threadIdx.x;\n"
                        "  a[i] += b[i + 1] * (c[i] + c[i + 64]);\n}" +
                        std::string(kOneWarp));
        QStringList sites;
        for (const SiteReport& each : run.report.launches.at(0).sites) {
            const Site& site = each.site;
            sites << QString::fromStdString(fmt::format(
                "{}:{} {} {}", site.range.line, site.range.column, nameOf(site.op), site.text));
            const QString ptx = QString::fromStdString(run.outline.ptx);
            QVERIFY(ptx.section('\n', site.ptxLine - 1, site.ptxLine - 1).contains(".global"));
        }
        sites.sort();
        QCOMPARE(sites.join(", "), "2:11 load b[i + 1], 2:23 load c[i], 2:3 load a[i], 2:3 store "
                                   "a[i], 2:30 load c[i + 64]");
    }

    void aMacroDoesNotMoveAStoreToAnotherAccess() {
        const Run run =
            runCompiled("#define AT(k) ((k) + (k) / 32)\n__global__ void k(int* a) {\n"
                        "if (threadIdx.x < 9) a[AT(threadIdx.x)] += a[AT(threadIdx.x + 64)];\n}" +
                        std::string(kOneWarp));
        QStringList sites;
        for (const SiteReport& each : run.report.launches.at(0).sites)
            sites << QString("%1 %2").arg(nameOf(each.site.op), each.site.text.c_str());
        sites.sort();
        QCOMPARE(sites.join(", "), "load a[AT(threadIdx.x + 64)], load a[AT(threadIdx.x)], "
                                   "store a[AT(threadIdx.x)]");
    }

    void statementsOnOneLineKeepTheirOwnAccesses() {
        const Run run = runCompiled("__global__ void k(int* a) { int* far = a + 99; a[threadIdx.x] "
                                    "= 1; far[threadIdx.x] =\n threadIdx.y; }" +
                                    std::string(kOneWarp));
        QStringList texts;
        for (const SiteReport& each : run.report.launches.at(0).sites)
            texts << QString::fromStdString(each.site.text);
        QCOMPARE(texts.join(' '), "a[threadIdx.x] far[threadIdx.x]");
    }

    void errorsAppearAtTheirLines() {
        QVERIFY(errorsOf(runCompiled("int main() {\n}\n__global__ void k(int* a) {\n a[0] = "
                                     "oops;\n a[1] = later;\n}"))
                    .startsWith("4: error: identifier \"oops\" is undefined"));
        QVERIFY(errorsOf(runCompiled(
                             "__global__ void k(int* a) {\n asm volatile(\"nonsense.u32;\");\n}"))
                    .startsWith("2: error: Not a name of any known instruction"));
    }

    void anOldGpuGetsTheNearestTarget() {
        const Run run = runCompiled("a[tid]\n//@ arch sm_20");
        QVERIFY(messagesOf(run).contains("the nearest target to sm_20"));
        QCOMPARE(counterOf(run, "global.load.transactions"), 1U);
    }

    void spillsAreSaidToBeUncounted() {
        const Run run =
            runCompiled("__global__ void __launch_bounds__(1024, 2) k(float* a) { float v[64];\n"
                        "for (int i = 0; i < 64; ++i) v[i] = a[i]; __syncthreads();\n"
                        "for (int i = 0; i < 64; ++i) a[63 - i] = v[i]; }" +
                        std::string(kOneWarp));
        QVERIFY(messagesOf(run).contains("not in the PTX"));
        QCOMPARE(run.report.launches.at(0).shape.registers, 32);
    }

    void theCompilerReadsNothingOutsideTheFolder() {
        const QTemporaryDir outside;
        const std::string secret = outside.filePath("secret.h").toStdString();
        std::ofstream(secret) << "#error leaked\n";
        for (const std::string& attempt :
             {fmt::format("#include \"{}\"", secret),
              fmt::format("#include <cuda/../../../../..{}>", secret),
              fmt::format("#define HASH #\nHASH include \"{}\"", secret),
              fmt::format("%:include \"{}\"", secret)}) {
            const Run run = runCompiled("__global__ void k(int* cuda) {\n" + attempt + "\n}");
            QVERIFY2(!messagesOf(run).contains("leaked"), attempt.c_str());
        }
    }

    void aSecondRunComesFromTheCache() {
        const QTemporaryDir cache;
        const auto restore = qScopeGuard(
            [shared = qgetenv("WARPSCOPE_CACHE")] { qputenv("WARPSCOPE_CACHE", shared); });
        qputenv("WARPSCOPE_CACHE", cache.path().toLocal8Bit());
        const auto entries = [] {
            return QDir(qEnvironmentVariable("WARPSCOPE_CACHE") + "/toolkit-1")
                .entryInfoList(QDir::Files, QDir::Time);
        };
        const Run first = runCompiled("cached[3 * tid]");
        const QFileInfo newest = entries().at(0);
        const QDateTime written = newest.lastModified();
        QCOMPARE(runCompiled("cached[3 * tid]").report.counters(), first.report.counters());
        QCOMPARE(entries().at(0).lastModified(), written);

        QVERIFY(QFile::resize(newest.filePath(), 100));
        QCOMPARE(runCompiled("cached[3 * tid]").report.counters(), first.report.counters());
    }
};

WARPSCOPE_TEST(WholeFileTest)
#include "whole_file_test.moc"
