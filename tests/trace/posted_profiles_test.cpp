// The layouts are those that Nsight Compute 2019 to 2026 and nvprof print.

#include "app/platform/profile_file.h"
#include "model/base/diagnostic_codes.h"
#include "model/explain/profile_comparison.h"
#include "model/explain/profile_settings.h"
#include "tests/support/unix_only.h"
#include "tests/trace/trace_fixture.h"

#include <fmt/format.h>

using namespace warpscope;
using namespace warpscope::test;

class PostedProfilesTest : public QObject {
    Q_OBJECT

    static constexpr const char* kTwoKernels =
        "__global__ void fill(int* v) { v[threadIdx.x] = 0; }\n"
        "__global__ void gaps(int* v) {\n"
        "    __shared__ int s[2048];\n"
        "    s[32 * threadIdx.x] = 1;\n"
        "    v[2 * (blockIdx.x * blockDim.x + threadIdx.x)] = s[0];\n"
        "}\n";

    /// As "kernel [device cc] blocks x threads: name=value", a line per launch.
    static QString summaryOf(const QString& text) {
        const auto wanted = [](std::string_view name) {
            return name.starts_with("m_") || name == "Duration" || name == "L2 Hit Rate";
        };
        std::string lines;
        for (const MeasuredLaunch& launch :
             readProfile(fileOfText("p", text.toStdString()), wanted).launches) {
            lines +=
                fmt::format("{} [{} {}] {}x{}:", launch.kernel, launch.device.name,
                            launch.device.computeCapability, launch.blocks, launch.threadsPerBlock);
            for (const MeasuredValue& value : launch.values)
                lines += fmt::format(" {}={:g}{}", value.name, value.value, value.unit);
            lines += '\n';
        }
        return QString::fromStdString(lines).trimmed();
    }

    static Run runAsProfiled(const std::string& text, const std::string& profile) {
        return simulateAsProfiled({text}, fileOfText("p", profile),
                                  [](const Scenario& scenario) { return simulate(scenario); });
    }

    static QString metricsOf(const ProfileComparison& comparison) {
        std::string text;
        for (const ProfiledMetric& metric : comparison.launches.at(0).metrics)
            text += fmt::format("{} {} {}\n", metric.name, metric.measured, metric.simulated);
        return QString::fromStdString(text);
    }

private slots:
    void consoleTextIsRead_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("summary");
        QTest::newRow("details")
            << "==PROF== Disconnected from process 1\n[1] app@host\n"
               "  void k<(int)2>(T1 *) (10, 2, 1)x(64, 1, 1), Context 1, Stream 7, Device 0, CC "
               "8.6\n"
               "    Section: GPU Speed Of Light Throughput\n"
               "    ----------- ----------- ------------\n"
               "    Metric Name Metric Unit Metric Value\n"
               "    ----------- ----------- ------------\n"
               "    Duration             us         2.50\n"
               "    L2 Hit Rate           %        50.04\n"
               "    m__a.sum         sector    1,048,576\n"
               "    m__b.sum                     (!) n/a\n"
               "    OPT   Est. Speedup: 12% of the Duration 3\n"
            << "void k<(int)2>(T1 *) [ 86] 20x64: Duration=2.5e-06second L2 Hit Rate=50.04% "
               "m__a.sum=1.04858e+06";
        QTest::newRow("older, quoted, spaces collapsed")
            << "> k(float*), 2021-Mar-10 10:00:00, Context 1, Stream 7\n> m__a.sum 7\n"
               "> Block Size 256\n> Grid Size 4\n> Duration usecond 3,5\n> m__b.sum sector 65.536\n"
            << "k(float*) [ 0] 4x256: m__a.sum=7 Duration=3.5e-06second m__b.sum=65536";
        QTest::newRow("summary")
            << "  k(int) (4, 1, 1)x(32, 1, 1), Device 0, CC 12.0, Invocations 3\n"
               "    m__a.sum  sector  1.00  5.00  3.00\n"
               "    j(int), Block Size 64, Grid Size 2, 3 invocations\n    m__a.sum 1 3 2\n"
            << "k(int) [ 120] 4x32: m__a.sum=3\nj(int) [ 0] 2x64: m__a.sum=2";
        QTest::newRow("raw page")
            << "k() (1, 1, 1)x(32, 1, 1), Context 1, Stream 7, Device 0, CC 7.5\n"
               "device__attribute_display_name     Tesla T4\nm__a.sum  Kbyte  1.5 (1; 2)\n"
            << "k() [Tesla T4 75] 1x32: m__a.sum=1500byte";
        QTest::newRow("no heading, in a table, wrapped")
            << "| `m__a.sum` | 31 |\n| m\\_\\_b.sum | sector | 4 |\nm__a.sum\n   62\n"
            << "[ 0] 0x0: m__a.sum=31 m__b.sum=4\n [ 0] 0x0: m__a.sum=62";
        QTest::newRow("nvprof's metrics and events")
            << "==7== Event result:\nInvocations  Event Name  Min  Max  Avg  Total\n"
               "Device \"Tesla K40m (0)\"\n    Kernel: k(float*)\n  2  m_event  30  32  31  62\n"
               "==7== Metric result:\nDevice \"Tesla K40m (0)\"\n    Kernel: k(float*)\n"
               "  2  m_a  Global Memory Load Efficiency  20.00%  30.00%  25.00%\n"
               "  2  other_b  L2 Cache Utilization  Low (1)  Low (1)  Low (1)\n"
            << "k(float*) [Tesla K40m 0] 0x0: m_event=31 m_a=25%";
        QTest::newRow("nvprof's times")
            << " GPU activities:  60.00%  6.0000ms  2  3.0000ms  2.0ms  4.0ms  k(int, float*)\n"
               "                  40.00%  4.0000ms  1  4.0000ms  4.0ms  4.0ms  [CUDA memcpy HtoD]\n"
               "      API calls:  99.00%  200.00ms  1  200.00ms  200ms  200ms  cudaMalloc\n"
            << "k(int, float*) [ 0] 0x0: Duration=0.003second";
        QTest::newRow("nvprof's trace") << "1.2s  9us  -  -  -  -  -  4MB  9GB/s  Pageable  Device "
                                           " Tesla T4 (0)  1  7  [CUDA memcpy HtoD]\n"
                                           "1.3s  2.5us  (4 2 1)  (256 1 1)  8  0B  0B  -  -  -  - "
                                           " Tesla T4 (0)  1  7  k(int*) [112]\n"
                                        << "k(int*) [Tesla T4 0] 8x256: Duration=2.5e-06second";
        QTest::newRow("shortened by hand, and run twice")
            << "copy(float*, int)\nm_a  Global Memory Load Efficiency  25.00%  25.00%  25.00%\n"
               "sum(float*)\nDuration  msecond  2.28\ncopy(float*, int)\nm_a  Efficiency  5%  5%  "
               "5%\n"
            << "copy(float*, int) [ 0] 0x0: m_a=25%\nsum(float*) [ 0] 0x0: Duration=0.00228second\n"
               "copy(float*, int) [ 0] 0x0: m_a=5%";
        QTest::newRow("line ends lost")
            << "k(int) (2, 1, 1)x(32, 1, 1), Context 1, Stream 7, Device 0, CC 8.9  Section: "
               "Metrics  "
               "Metric Name Metric Unit Metric Value  m__a.sum Mbyte 2.5  m__b.pct % 46.76"
            << "k(int) [ 89] 2x32: m__a.sum=2.5e+06byte m__b.pct=46.76%";
        QTest::newRow("summary as CSV")
            << "Process ID,Kernel Name,Block Size,Grid Size,CC,Metric "
               "Name,Minimum,Maximum,Average\n"
               "1,k,\"(64, 1, 1)\",\"(10, 1, 1)\",9.0,m_a,1.00,3.00,2.00\n"
               "1,k,\"(64, 1, 1)\",\"(20, 1, 1)\",9.0,m_a,4.00,4.00,4.00\n"
            << "k [ 90] 10x64: m_a=2\nk [ 90] 20x64: m_a=4";
    }

    void consoleTextIsRead() {
        QFETCH(QString, text);
        QFETCH(QString, summary);
        QCOMPARE(summaryOf(text), summary);
    }

    void aProfileGivesWhatTheUserDoesNot() {
        const std::string profile = "gaps(int *) (10, 1, 1)x(64, 1, 1), Context 1, Stream 7, "
                                    "Device 0, CC 7.5\n# SMs SM 40\n";
        const Run taken = runAsProfiled(kTwoKernels, profile);
        QCOMPARE(taken.machine.gpu->id, "t4");
        // 20 warps store 256 bytes apart.
        QCOMPARE(countersOf(taken).at("global.store.sectors"), 20U * 8);
        const Run given =
            runAsProfiled(kTwoKernels + std::string("//@ arch a100\n//@ grid 1\n"), profile);
        QCOMPARE(given.machine.gpu->id, "sm_80");
        QCOMPARE(countersOf(given).at("global.store.sectors"), 2U * 8);
    }

    void theSourcePageIsComparedLineByLine() {
        const Run run =
            simulate({kTwoKernels + std::string("//@ kernel gaps\n//@ grid 1\n//@ block 32\n")});
        const QString expected = "L1 Wavefronts Shared 33 33\nline 4: L1 Wavefronts Shared 32 32\n"
                                 "line 5: L1 Wavefronts Shared 1 1\n";
        for (const char* page :
             {"\"File Path\",\"/home/me/k.cu\"\n\"Function Name\",\"gaps(int *)\"\n"
              "\"Line No\",\"Source\",\"Address\",\"Source\",\"L1 Wavefronts Shared\"\n"
              "\"4\",\"s[32 * threadIdx.x] = 1;\",\"-\",\"-\",\"32\"\n"
              "\"\",\"\",\"0x10\",\"STS [R0], R1\",\"32\"\n\"\",\"\",\"...\",\"...\",\"-\"\n"
              "\"5\",\"asm(\"ld %0, [%1];\" : "
              "\"=r\"(x),\",\"\",\"-\",\"-\",\"1\"\n\"\",\"\",\"0x20\",\"LDS R1, "
              "[RZ]\",\"1\"\n",
              "File Path: k.cu\nFunction Name: gaps(int *)\n"
              "-------- ----------- ------\n"
              "Address  Source      L1 Wav\n"
              "                     efront\n"
              "                     s Shar\n"
              "                     ed    \n"
              "4        s[32 * thre\n"
              "         adIdx.x] =  32    \n"
              "0x10     STS         32    \n"
              "5        v[] = s[0]; 1     \n"
              "0x20     LDS         1     \n"})
            QCOMPARE(metricsOf(compareWithProfile(run, fileOfText("p", page))), expected);
    }

    void moreConflictsThanOursAreExplained() {
        const Run run = simulate({"__shared__ float s[64]; s[2 * threadIdx.x]"});
        const auto notes = [&](const char* count) {
            const ProfileComparison comparison = compareWithProfile(
                run,
                fileOfText(
                    "p", std::string("l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum ") +
                             count));
            return std::ranges::count(comparison.diagnostics, codes::kProfileConflicts,
                                      &Diagnostic::code);
        };
        QCOMPARE(notes("1"), 0);
        QCOMPARE(notes("3"), 1);
    }

    void theNewestChipsNameDramOtherwise() {
        const Run run = simulate({"a[threadIdx.x]\n//@ arch RTX 5070\n"});
        QCOMPARE(
            metricsOf(compareWithProfile(run, fileOfText("p", "dram__bytes_op_read.sum byte 128"))),
            "dram__bytes_op_read.sum 128 128\n");
    }

    void aProfileThatIsOpenedAsInputSaysWhereItBelongs() {
        const std::string text = "==PROF== Connected\n  dram__bytes_read.sum byte 128\n";
        QVERIFY(messagesOf(runBytes(text)).contains("--measured"));
        QVERIFY(messagesOf(runBytes({"NVR\0\2\0\0\0", 8})).contains("--measured"));
        QCOMPARE(requestsOf(runBytes("/*\n" + text + "*/\na[threadIdx.x];\n")), 1U);
    }

    void aReportIsPrintedByNcu() {
        SKIP_UNLESS_UNIX();
        const ScratchFolder folder;
        const auto report = folder.write("r.ncu-rep", {"NVR\0\2", 5});
        const auto ncu =
            folder.write("bin/ncu", "#!/bin/sh\n[ \"$1\" = --import ] && [ -f \"$2\" ] && "
                                    "printf 'ID,Kernel Name,CC\\n0,k,8.6\\n'\n");
        std::filesystem::permissions(ncu, std::filesystem::perms::owner_all);
        const QByteArray before = qgetenv("WARPSCOPE_CUDA");
        const auto restore = qScopeGuard([&] { qputenv("WARPSCOPE_CUDA", before); });
        qputenv("WARPSCOPE_CUDA", report.parent_path().string().c_str());
        QCOMPARE(readProfiledLaunches(openProfile(report)).launches.at(0).device.computeCapability,
                 86);
    }
};

WARPSCOPE_TEST(PostedProfilesTest)
#include "posted_profiles_test.moc"
