// What the chosen target changes. The macros are those of `nvcc --dryrun`, and the widths those of
// the machine code of CUDA 13.0.

#include "model/base/diagnostic_codes.h"
#include "model/gpu/gpu_file.h"
#include "tests/ptx/both_front_ends.h"

using namespace warpscope;
using namespace warpscope::test;

class TargetTest : public WithBothFrontEnds {
    Q_OBJECT

private slots:
    void macrosFollowTheTarget_data() {
        QTest::addColumn<QString>("arch");
        QTest::addColumn<QString>("condition");
        QTest::newRow("plain")
            << "sm_90"
            << "__CUDA_ARCH_LIST__ == 900 && !defined(__CUDA_ARCH_SPECIFIC__) && "
               "!defined(__CUDA_ARCH_FEAT_SM90_ALL)";
        QTest::newRow("specific")
            << "sm_90a"
            << "__CUDA_ARCH__ == 900 && __CUDA_ARCH_HAS_FEATURE__(SM90_ALL) && "
               "__CUDA_ARCH_SPECIFIC__ == 900";
        QTest::newRow("family") << "sm_120f"
                                << "__CUDA_ARCH_FAMILY_SPECIFIC__ == 1200 && "
                                   "!defined(__CUDA_ARCH_SPECIFIC__)";
        QTest::newRow("short") << "100a"
                               << "defined(__CUDA_ARCH_FEAT_SM100_ALL)";
        QTest::newRow("a name that ends in a") << "ada"
                                               << "!defined(__CUDA_ARCH_SPECIFIC__)";
        QTest::newRow("toolkit")
            << "sm_80"
            << "CUDART_VERSION == 1000 * __CUDACC_VER_MAJOR__ + 10 * __CUDACC_VER_MINOR__ && "
               "CUDA_VERSION == CUDART_VERSION && CUDA_VERSION >= 11020";
    }

    void macrosFollowTheTarget() {
        QFETCH(QString, arch);
        QFETCH(QString, condition);
        QCOMPARE(errorsOf(run(QString("//@ arch %1\n#if !(%2)\n#error\n#endif\n"
                                      "__global__ void k() {}")
                                  .arg(arch, condition))),
                 "");
    }

    void theToolkitsVersionIsThatOfItsCompiler() {
        const Run result = run("__global__ void k(char* a) { a[CUDART_VERSION - 1] = 0; }");
        const std::uint64_t version = result.report.arrays.at(0).bytes;
        if (compiler() == Compiler::Builtin)
            QCOMPARE(version, 13000U);
        else // The PTX begins with the compiler's own word.
            QVERIFY(result.outline.ptx.find(fmt::format("release {}.{},", version / 1000,
                                                        version % 1000 / 10)) != std::string::npos);
    }

    void aTestOfAMissingFeatureIsPointedOut() {
        const Run result = run(
            "__global__ void k(int* a) {\n#ifdef __CUDA_ARCH_FEAT_SM90_ALL\na[0] = 0;\n#endif\n}");
        QCOMPARE(std::ranges::count(result.diagnostics, codes::kCompileTarget, &Diagnostic::code),
                 1);
    }

    void onlyBlackwellsGlobalAccessesAre32BytesWide() {
        const QString kernel = R"(
struct __align__(32) Eight { float v[8]; };
__global__ void k(Eight* o, const Eight* a) {
    __shared__ Eight s[32];
    s[threadIdx.x] = a[threadIdx.x];
    __syncthreads();
    o[threadIdx.x] = s[31 - threadIdx.x];
}
//@ grid 1
//@ block 32
//@ arch )";
        const Run hopper = run(kernel + "sm_90");
        QCOMPARE(widthsOf(hopper, Space::Global, Op::Load), "2x16");
        const Run blackwell = run(kernel + "b200");
        if (blackwell.outline.compiler == Compiler::Nvrtc &&
            blackwell.outline.ptx.find("ld.global.v8") == std::string::npos)
            QSKIP("this NVRTC is older than 32-byte accesses");
        QCOMPARE(widthsOf(blackwell, Space::Global, Op::Load), "1x32");
        QCOMPARE(widthsOf(blackwell, Space::Global, Op::Store), "1x32");
        QCOMPARE(widthsOf(blackwell, Space::Shared, Op::Store), "2x16");
        QCOMPARE(widthsOf(blackwell, Space::Shared, Op::Load), "2x16");
        QCOMPARE(counterOf(blackwell, "global.load.sectors"), 32U);
    }

    void theWidthIsAFigureOfTheGpuFile() {
        const auto widest = [](const std::string& rest) {
            return parseGpu(R"({"format": 1, "name": "Own", )" + rest + "}", "own.json")
                .widestGlobalAccessBytes;
        };
        QCOMPARE(widest(R"("base": "sm_90")"), 16);
        QCOMPARE(widest(R"("base": "sm_90", "compute_capability": 103)"), 32);
        QCOMPARE(widest(R"("base": "sm_100", "figures": {"widest_global_access_bytes": 16})"), 16);

        const std::string ptx = ptxKernel("mad.wide.u32 %rd1, %r0, 32, %rd0;\n"
                                          "ld.global.v4.u64 {%rd2, %rd3, %rd4, %rd5}, [%rd1];");
        QCOMPARE(widthsOf(runCompiled(ptx), Space::Global, Op::Load), "2x16");
        QCOMPARE(widthsOf(runCompiled(ptx + "//@ arch sm_120"), Space::Global, Op::Load), "1x32");
    }

    // An H200 counted these sectors.
    void aVectorAtomicIsOneRequest() {
        const Run result = run(R"(
__global__ void k(float4* a, float2* b, float4* o) {
    atomicAdd(b + threadIdx.x, make_float2(1, 2));
    atomicAdd(a + threadIdx.x, make_float4(1, 2, 3, 4));
    float4 old = atomicAdd(a + threadIdx.x, make_float4(1, 1, 1, 1));
    if (old.x != 1 || old.w != 4) __trap();
}
//@ buffer float4 a[32] = 0
//@ buffer float2 b[32] = 0
//@ launch k<<<1, 32>>>(a, b, a)
)");
        QCOMPARE(messagesOf(result, Severity::Warning), "");
        QCOMPARE(widthsOf(result, Space::Global, Op::Reduce), "1x8 1x16");
        QCOMPARE(counterOf(result, "global.reduce.sectors"), 8U + 16);
        QCOMPARE(widthsOf(result, Space::Global, Op::Atomic), "1x16");
        QCOMPARE(counterOf(result, "global.atomic.sectors"), 16U);
    }
};

WARPSCOPE_TEST(TargetTest)
#include "target_test.moc"
