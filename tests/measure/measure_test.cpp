// `measure` against stand-ins for nvcc, Nsight Compute and the driver, so that it needs no GPU.

#include "app/measure/measuring.h"
#include "app/platform/disk_files.h"
#include "model/measure/prediction.h"
#include "tests/support/test.h"
#include "tests/support/toolkit.h"

#include <QRegularExpression>
#include <QTemporaryDir>

using namespace warpscope;

namespace {

constexpr const char* kGatherScenario = R"(
//@ param N = 64 in 32..1024
template <typename T>
__global__ void gather(T* out, const T* in, const int* at, int shift) {
    out[threadIdx.x] = in[at[threadIdx.x] + shift];
}
int main() { return hostOnly(); }
//@ buffer float in[N + 8] = random(65, 65)
//@ buffer int at[N] = i * 7 % N
//@ buffer float out[N]
//@ launch gather<float><<<1, N>>>(out, in + 3, at, -1)
)";

constexpr const char* kProfilerScript = R"(
echo '==PROF== Connected to process 1'
echo '"ID","Kernel Name","CC","l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum","l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum"'
echo '"","","","",""'
echo '"0","gather","8.7","5","0"'
)";

} // namespace

class MeasureTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> toolkit_;
    QByteArray path_ = qgetenv("PATH");
    QByteArray cuda_ = qgetenv("WARPSCOPE_CUDA");

    void addTool(const QString& name, const QByteArray& script) {
        QFile file(toolkit_->filePath("bin/" + name));
        QVERIFY(file.open(QIODevice::WriteOnly));
        file.write("#!/bin/sh\n" + script + "\n");
        file.setPermissions(QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    }

    void addAllTools() {
        addTool("nvidia-smi", "echo 'Some Board, Rev 2, 8.7'");
        addTool("nvcc", R"(echo "$@" > "$0.arguments")");
        addTool("ncu", kProfilerScript);
    }

    static Scenario gatherScenario() {
        Scenario scenario{kGatherScenario, "gather.cu"};
        scenario.files = diskFiles();
        scenario.toolkit = installedToolkit();
        scenario.overrides.settings.compiler = Compiler::Builtin;
        scenario.overrides.settings.dlcm = Dlcm::Cg;
        return scenario;
    }

    static ProfileComparison measureGather() {
        const MeasuringTools tools = findMeasuringTools();
        const Run run = predictForMeasuring(gatherScenario(), {}, tools.computeCapability);
        return measureOnGpu(run, writeMeasureProgram(run), tools);
    }

    static QString refusal() {
        try {
            measureGather();
        } catch (const InputError& error) {
            return QString::fromStdString(error.diagnostic.message);
        }
        return "accepted";
    }

private slots:
    void init() {
#ifdef Q_OS_WIN
        QSKIP("the stand-ins are shell scripts");
#endif
        toolkit_ = std::make_unique<QTemporaryDir>(QDir::tempPath() + "/a toolkit; XXXXXX");
        QVERIFY(QDir(toolkit_->path()).mkdir("bin"));
        qputenv("WARPSCOPE_CUDA", toolkit_->path().toUtf8());
        qunsetenv("CUDA_VISIBLE_DEVICES");
        qputenv("PATH", toolkit_->filePath("bin").toUtf8());
    }

    void cleanup() {
        qputenv("PATH", path_);
        qputenv("WARPSCOPE_CUDA", cuda_);
    }

    void theProgramHasTheKernelItsDataAndItsLaunch() {
        Scenario scenario = gatherScenario();
        scenario.overrides.defines["N"] = "96";
        scenario.name = "two\nlines\\";
        const QString text =
            QString::fromStdString(writeMeasureProgram(predictForMeasuring(scenario, {})).text);
        for (const char* part :
             {"from two lines .", "__global__", "allocate(416ull)", "i * 7 % 96", R"(\0\0\202\102)",
              "dim3(1, 1, 1), dim3(96, 1, 1)", "warpscope_buffer0 + 12"})
            QVERIFY2(text.contains(part), part);
        QVERIFY(!text.contains("hostOnly"));
    }

    void theProgramIsBuiltWithTheStandardThatWasAskedFor() {
        Scenario scenario = gatherScenario();
        scenario.overrides.standard = 20;
        QCOMPARE(writeMeasureProgram(predictForMeasuring(scenario, {})).compilerFlags.front(),
                 "-std=c++20");
    }

    void noNameInMainHidesTheUsers() {
        const QString text = QString::fromStdString(
            writeMeasureProgram(predictForMeasuring(gatherScenario(), {})).text);
        QVERIFY(text.contains(QRegularExpression(
            R"(int main\(int warpscope_\w+, char\*\* warpscope_\w+\) \{\s+warpscope_host::start)")));
    }

    void whatTheHostCopiesToAVariableIsCopiedAgain() {
        const Run run =
            predictForMeasuring({"__constant__ int step[2];\n__constant__ int own[2] = {1, 2};\n"
                                 "__global__ void k(float* a) { a[threadIdx.x * step[1] + "
                                 "own[threadIdx.x % 2]] = 0; }\n"
                                 "int main() { int h[2] = {1, 4}; float* a; cudaMalloc(&a, 4096);\n"
                                 "cudaMemcpyToSymbol(step, h, sizeof h); k<<<1, 32>>>(a); }\n"},
                                {});
        const QString text = QString::fromStdString(writeMeasureProgram(run).text);
        QVERIFY(text.contains("\\1\\0\\0\\0\\4\\0\\0\\0"));
        QVERIFY(text.contains("copyToVariable(step, ") && !text.contains("copyToVariable(own"));
    }

    void texturesAreMadeAsTheyWerePredicted() {
        const Run run =
            predictForMeasuring({"__global__ void k(float* a, cudaTextureObject_t t) {\n"
                                 "a[threadIdx.x] = tex2D<float>(t, threadIdx.x, 0); }\n"
                                 "//@ texture float t[8][64] linear wrap normalized\n"},
                                {});
        const QString text = QString::fromStdString(writeMeasureProgram(run).text);
        for (const char* part : {"cudaCreateTextureObject", "inArray(warpscope_buffer",
                                 "{64, 8, 0}, 256, false), {0, 0, 0}, 1, 0, 1,"})
            QVERIFY2(text.contains(part), part);
    }

    void sharedMemoryOfUnknownSizeCoversWhatIsReached() {
        const Run run =
            predictForMeasuring({"__global__ void k() { __shared__ int a[4]; extern __shared__ int "
                                 "s[]; a[0] = s[2 * threadIdx.x + 1]; }\n//@ block 64\n"},
                                {});
        QVERIFY(
            QString::fromStdString(writeMeasureProgram(run).text).contains("dim3(64, 1, 1), 512,"));
    }

    void aLargeBufferIsReadFromADataFile() {
        const Run run =
            predictForMeasuring({"a[threadIdx.x] = b[0] + c[0]\n//@ buffer int a[8] = "
                                 "random(1, 1)\n//@ buffer short b[40000] = random(258, "
                                 "258)\n//@ buffer char c[99] = random(7, 7)"},
                                {});
        const MeasureProgram program = writeMeasureProgram(run, {}, 64);
        const QString text = QString::fromStdString(program.text);
        for (const char* part : {"./program PROGRAM.cu.data", "upload(warpscope_buffer0",
                                 "readStored(warpscope_buffer1, 80000ull)"})
            QVERIFY2(text.contains(part), part);
        QByteArray data;
        writeStoredBuffers(program, [&](std::string_view bytes) { data += QByteArrayView(bytes); });
        QCOMPARE(data, QByteArray("\2\1").repeated(40000) + QByteArray(99, 7));
    }

    void cacheLinesAreWrittenIntoThePtx() {
        const Run run = predictForMeasuring({R"(.version 8.0
.target sm_90
.address_size 64
.entry k(.param .u64 to, .param .u64 from) { .reg .u64 %p, %q; .reg .u32 %r;
ld.param.u64 %p, [to]; ld.param.u64 %q, [from];
ld.global.nc.u32 %r, [%q];
st.global.u32 [%p], %r; ret; }
//@ buffer int a[4]
//@ buffer int b[4]
//@ cache a cg
//@ launch k<<<1, 1>>>(b, a)
//@ launch k<<<1, 1>>>(a, b)
)"},
                                            {});
        const QStringList texts = QString::fromStdString(writeMeasureProgram(run).text)
                                      .split("warpscope_host::Ptx warpscope_ptx");
        QCOMPARE(texts.size(), 3);
        QVERIFY(texts[1].contains("ld.global.u32.cg %r") && texts[1].contains("st.global.u32 ["));
        QVERIFY(texts[2].contains("ld.global.nc.u32 %r") &&
                texts[2].contains("st.global.u32.cg ["));
    }

    void aCacheLineThatCannotReachTheGpuIsRefused() {
        const Run run = predictForMeasuring({"a[threadIdx.x]\n//@ cache a cg"}, {});
        QVERIFY_THROWS_EXCEPTION(InputError, writeMeasureProgram(run));
    }

    void theGpuIsTheFirstVisibleOne() {
        addAllTools();
        addTool("nvidia-smi", R"(if [ "$1" = -L ]; then
echo 'GPU 0: Old (UUID: GPU-aa11)'; echo 'GPU 1: New (UUID: GPU-bb22)'
echo '  MIG 1g.10gb Device 0: (UUID: MIG-cc33)'
else echo 'Old, 7.5'; echo 'New, 9.0'; fi)");
        for (const auto& [visible, name] : {std::pair{"0", "Old"},
                                            {"1,0", "New"},
                                            {"GPU-bb", "New"},
                                            {"GPU-aa11,GPU-bb22", "Old"},
                                            {"MIG-cc33", "New"}}) {
            qputenv("CUDA_VISIBLE_DEVICES", visible);
            QCOMPARE(findMeasuringTools().gpuName, name);
        }
        for (const char* visible : {"", "-1", "2", "GPU-dd"}) {
            qputenv("CUDA_VISIBLE_DEVICES", visible);
            QVERIFY2(refusal().contains("leaves no GPU"), visible);
        }
    }

    void impliedHeadersAreIncluded() {
        const Run run = predictForMeasuring(
            {"__global__ void k(__nv_bfloat16* a, cuComplex* b) { a[0] = a[1]; b[0] = b[1]; }"},
            {});
        const QString text = QString::fromStdString(writeMeasureProgram(run).text);
        QVERIFY(text.contains("#include <cuda_bf16.h>") && text.contains("#include <cuComplex.h>"));
    }

    void aSnippetsLoadsOutliveTheAssembler() {
        const Run run = predictForMeasuring({"LocalArray[threadIdx.x]"}, {});
        const QString text = QString::fromStdString(writeMeasureProgram(run).text);
        QVERIFY(text.contains("@p trap") && text.contains("%%nsmid"));
    }

    void ptxIsCarriedAsTextAndLaunchedByItsSymbol() {
        const Run run = predictForMeasuring(
            {"// a \"quote\" and a \\\n.version 8.0\n.target sm_90\n.address_size 64\n.entry "
             "_Z1kPii(.param .u64 a, .param .u32 n) { .reg .u64 %p; ld.param.u64 %p, [a]; "
             "st.global.u32 [%p], 1; ret; }\n//@ buffer int a[4]\n//@ launch k<<<2, 32>>>(a + 1, "
             "7)\n"},
            {});
        const QString text = QString::fromStdString(writeMeasureProgram(run).text);
        for (const char* part :
             {"\"// a \\042quote\\042 and a \\134\\n\"", "\"_Z1kPii\"), {8, 4}, dim3(2, 1, 1)",
              "warpscope_buffer0 + 4", "{1, 0, 4, 7ull}"})
            QVERIFY2(text.contains(part), part);
    }

    void eachMissingToolIsNamed() {
        const QStringList tools{"nvcc", "ncu", "nvidia-smi"};
        for (const QString& absent : tools) {
            addAllTools();
            QVERIFY(QFile::remove(toolkit_->filePath("bin/" + absent)));
            const QString message = refusal();
            for (const QString& tool : tools)
                QCOMPARE(message.contains(tool), tool == absent);
        }
        addTool("nvidia-smi", "echo 'No devices were found'; exit 6");
        QVERIFY(refusal().contains("an NVIDIA GPU"));
    }

    void readingsStandBesidePredictions() {
        addAllTools();
        const MeasuringTools tools = findMeasuringTools();
        QCOMPARE(tools.gpuName, "Some Board, Rev 2");
        QCOMPARE(
            predictForMeasuring(gatherScenario(), {}, tools.computeCapability).machine.gpu->arch,
            "sm_87");
        // No file describes this one, so the nearest stands in.
        QCOMPARE(predictForMeasuring(gatherScenario(), {}, 76).machine.gpu->arch, "sm_75");

        const std::vector<ProfiledMetric> metrics = measureGather().launches.at(0).metrics;
        QCOMPARE(metrics.size(), 1U);
        QCOMPARE(metrics[0].measured, 5);
        QCOMPARE(metrics[0].simulated, 4);
        const std::string arguments =
            test::readFile(toolkit_->filePath("bin/nvcc.arguments").toStdString());
        QVERIFY(QString::fromStdString(arguments).contains("-dlcm=cg -arch=sm_87"));
    }

    void aFailingToolIsQuoted() {
        addAllTools();
        addTool("ncu", "echo '==ERROR== ERR_NVGPUCTRPERM'; exit 1");
        QVERIFY(refusal().contains("may not read this GPU's counters"));
        addTool("ncu", "echo '==ERROR== LaunchFailed'; exit 9");
        QVERIFY(refusal().contains("the kernel faulted on the GPU"));
        addTool("nvcc", "echo 'gather.cu(5): error: no such thing' >&2; exit 2");
        QVERIFY(refusal().contains("nvcc failed:\ngather.cu(5): error: no such thing"));
    }
};

WARPSCOPE_TEST(MeasureTest)
#include "measure_test.moc"
