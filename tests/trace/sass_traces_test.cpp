#include "tests/trace/trace_fixture.h"

#include <fmt/format.h>

using namespace warpscope;
using namespace warpscope::test;

namespace {

std::string oneWarp(const std::string& lines) {
    return accelSimHeader() + groupedBlock({lines});
}

std::string memTraceRecord(const std::string& head, std::uint64_t base, std::uint64_t stride,
                           int active = kWarpLanes) {
    std::string line = head + " - ";
    for (int lane = 0; lane < kWarpLanes; ++lane)
        line += fmt::format("{:#018x} ", lane < active ? base + lane * stride : 0);
    return line + "\n";
}

std::string memTraceLoad(int launchId) {
    return memTraceRecord(
        fmt::format("MEMTRACE: CTX 0x1 - grid_launch_id {} - CTA 0,0,0 - warp 9 - LDG.E", launchId),
        4096, 4);
}

std::string memTraceLaunch(const std::string& kernel, int id) {
    return fmt::format(
        "MEMTRACE: CTX 0x1 - LAUNCH - Kernel pc 0x2 - Kernel name {}(int, float*) - "
        "grid launch id {} - grid size 2,3,1 - block size 32,1,1 - nregs 8 - shmem 0 "
        "- cuda stream id 0\n",
        kernel, id);
}

QString launchesOf(const Run& run) {
    QStringList launches;
    for (const LaunchReport& launch : run.report.launches)
        launches << QString::fromStdString(
            fmt::format("{}:{}", launch.kernel, launch.counters().total().demand.requests));
    return launches.join(' ');
}

} // namespace

class SassTracesTest : public QObject {
    Q_OBJECT

private slots:
    void instructionsBecomeRequests_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("request");
        const auto row = [](const char* rule, const char* line, const char* request) {
            QTest::newRow(rule) << line << request;
        };
        row("listed addresses go to active lanes", "0010 00000005 1 R2 LDG.E 1 R2 4 0 0x100 0x40",
            "global load 4: 0=256 2=64");
        row("a stride counts active lanes", "0010 00000070 1 R2 LDG.E 1 R2 4 1 0x100 -8",
            "global load 4: 4=256 5=248 6=240");
        row("deltas add up", "0010 00000013 0 STG.E 2 R2 R3 4 2 0x100 16 -4 77",
            "global store 4: 0=256 1=272 4=268");
        row("a lone lane has no delta", "0010 00000100 1 R2 LDG.E 1 R2 4 2 0x100 64",
            "global load 4: 8=256");
        row("far-apart lanes", "0010 00000007 1 R2 LDG.E 1 R2 4 0 0x0 0x10000000000 0x4",
            "global load 4: 0=0 1=1099511627776 2=4");
        row("version 6", "0010 00000001 1 R2 LDG.E 2 UR4 R2 4 2 0x100 0 0 NoVal",
            "global load 4: 0=256");
        row("a source line", "12 0010 00000001 1 R2 LDG.E 1 R2 4 0 0x100", "global load 4: 0=256");
        row("an old prefix", "0 0 0 0 0010 00000001 1 R2 LDG.E 1 R2 4 0 0x100",
            "global load 4: 0=256");
        row("the opcode gives the width", "0010 00000001 1 R2 LDG.E.S16 1 R2 4 0 0x100",
            "global load 2: 0=256");
        row("a prefetch size is no width", "0010 00000001 1 R2 LDG.E.LTC128B.64 1 R2 8 0 0x100",
            "global load 8: 0=256");
        row("32 bytes", "0010 00000001 1 R2 LDG.E.256 1 R2 32 0 0x100", "global load 32: 0=256");
        row("cg", "0010 00000001 1 R2 LDG.E.STRONG.GPU 1 R2 4 0 0x100", "global load 4 cg: 0=256");
        row("nc", "0010 00000001 1 R2 LDG.E.CONSTANT.SYS 1 R2 4 0 0x100",
            "global load 4 nc: 0=256");
        row("SYS alone", "0010 00000001 1 R2 LDG.E.SYS 1 R2 4 0 0x100", "global load 4: 0=256");
        row("a reduction", "0010 00000001 0 RED.E.ADD.F64.STRONG.GPU 1 R2 8 0 0x100",
            "global reduce 8: 0=256");
        row("a compare-and-swap", "0010 00000003 1 R2 ATOMS.CAS 1 R2 4 1 0x0 128",
            "shared atomic 4 cas: 0=0 1=128");
        row("a spin serves one lane a bank",
            "0010 00010007 1 R2 ATOMS.CAST.SPIN 1 R2 4 0 0x0 0x80 0x4 0x100",
            "shared atomic 4 cas: 0=0 2=4");
        row("a wide spin goes by half-warp",
            "0010 00010003 1 R2 ATOMS.CAST.SPIN.64 1 R2 8 1 0x0 128",
            "shared atomic 8 cas: 0=0 16=256");
        row("one matrix has eight rows", "0010 000001c0 1 R2 LDSM.16.M88 1 R2 2 1 0x0 16",
            "shared matrix 16: 6=0 7=16");
        row("generic shared", "0010 00000001 1 R2 LD.E 1 R2 4 0 0x7f0002000010",
            "shared load 4: 0=16");
        row("generic local", "0010 00000001 0 ST.E 1 R2 4 0 0x7f0001000020", "local store 4: 0=32");
        row("generic just past a window", "0010 00000001 1 R2 LD.E 1 R2 4 0 0x7f0003000000",
            "global load 4: 0=139638027059200");
        row("the shared half of a copy", "0010 00000001 0 LDGSTS.E.BYPASS.128 1 R2 16 0 0x400",
            "shared store 16: 0=1024");
        row("the global half", "0010 00000001 0 LDGSTS.E.BYPASS.128 1 R2 16 0 0x100000000",
            "global load 16 cg: 0=4294967296");
        row("no active lane", "0010 00000000 1 R2 LDG.E 1 R2 4 1 0x0 0", "");
        row("a look-alike opcode", "0010 ffffffff 0 LDGDEPBAR 0 0", "");
    }

    void instructionsBecomeRequests() {
        QFETCH(QString, line);
        QFETCH(QString, request);
        QCOMPARE(requestsIn(oneWarp(line.toStdString() + " \n")).join('\n'), request);
    }

    void damageIsAnErrorAtItsLine_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("cause");
        QTest::newRow("mask") << "0020 fffffff 0 EXIT 0 0"
                              << "expected a mask";
        QTest::newRow("mode") << "0020 ffffffff 1 R2 LDG.E 1 R2 4 3 0x0 4"
                              << "address mode";
        QTest::newRow("few deltas") << "0020 0000000f 1 R2 LDG.E 1 R2 4 2 0x0 4 4"
                                    << "ends where";
        QTest::newRow("few addresses") << "0020 00000003 1 R2 LDG.E 1 R2 4 0 0x0 0"
                                       << "0x address";
        QTest::newRow("registers") << "0020 ffffffff 0 STG.E 2 R2 4 1 0x0 4"
                                   << "a register";
        QTest::newRow("stray text") << "Segmentation fault"
                                    << "hexadecimal PC";
    }

    void damageIsAnErrorAtItsLine() {
        QFETCH(QString, line);
        QFETCH(QString, cause);
        const QString messages = messagesOf(
            runBytes(oneWarp("0010 ffffffff 0 NOP 0 0 \n" + line.toStdString() + " \n")));
        QVERIFY2(messages.startsWith("error 14:") && messages.contains(cause),
                 qPrintable(messages));
    }

    void unknownMemoryOpcodesAreCounted() {
        const std::string line = "0010 ffffffff 0 UTCCP.128 1 R2 4 1 0x0 16 \n";
        const QString messages = messagesOf(runBytes(oneWarp(line + line + line)));
        QVERIFY2(messages.contains("UTCCP") && messages.contains("×3"), qPrintable(messages));
    }

    void noWarpPassesABarrierBeforeTheOthersReachIt() {
        const auto load = [](int address) {
            return fmt::format("0010 00000001 1 R2 LDS 1 R2 4 0 {:#x} \n", address);
        };
        const std::string barrier = "0020 ffffffff 0 BAR.SYNC 0 0 \n";
        const QStringList requests =
            requestsIn(accelSimHeader() +
                       groupedBlock({barrier + load(12), load(0) + load(4) + load(8) + barrier}));
        QCOMPARE(requests.size(), 4);
        QCOMPARE(requests.last(), "shared load 4: 0=12");
    }

    void aRawTraceKeepsItsOrderAndItsSms() {
        std::vector<Issuer> issuers;
        RunOptions options;
        options.onRequest = [&](const Request&, const Issuer& issuer, std::uint32_t, const Run&) {
            issuers.push_back(issuer);
        };
        runBytes(accelSimHeader("2,2,1") + "1 1 0 1 7 5 0010 00000001 1 R2 LDG.E 1 R2 4 0 0x0 \n" +
                     "0 0 0 0 2 3 0010 00000001 1 R2 LDG.E 1 R2 4 0 0x0 \n",
                 {}, options);
        QVERIFY((issuers == std::vector<Issuer>{{3, 7, 1, 5}, {0, 2, 0, 3}}));
    }

    void theHeaderChoosesTheGpuUnlessTheUserDoes() {
        const std::string trace = sampleTrace("saxpy.trace");
        QCOMPARE(runBytes(trace).machine.gpu->arch, "sm_80");
        QCOMPARE(runBytes(trace, "//@ arch k40\n").machine.gpu->arch, "sm_35");
        const std::string unreleased =
            QByteArray(trace.c_str()).replace("= 80", "= 88").toStdString();
        QCOMPARE(runBytes(unreleased).machine.gpu->arch, "sm_86");
    }

    void everyGpuReplaysEveryLaunch() {
        QByteArray trace = QByteArray::fromStdString(sampleTrace("transpose/kernel-2.traceg"));
        trace.replace("(32,8,1)", "(32,32,1)").replace("-shmem = 4096", "-shmem = 100000");
        for (const auto& gpu : builtInGpus()) {
            const Run run = runBytes(trace.toStdString(), "//@ arch " + gpu->arch + "\n");
            QVERIFY2(!run.failed(), qPrintable(messagesOf(run)));
            QCOMPARE(requestsOf(run), 4 * 128U);
        }
    }

    void aListItsFolderAndItsFilesJoinedAreTheSame() {
        const std::filesystem::path folder = projectPath("samples/traces/transpose");
        const Run run = runFile(folder);
        QCOMPARE(messagesOf(run), "");
        QCOMPARE(launchesOf(run), "transpose_naive:256 transpose_tiled:512");
        // 128 stores down a column of the matrix, 128 along a row, and 128 loads down the tile's.
        QCOMPARE(countersOf(run)["global.store.sectors"], 128 * 32 + 128 * 4U);
        QCOMPARE(countersOf(run)["shared.load.wavefronts"], 128 * 32U);
        QCOMPARE(run.report.launches[1].barriers, 4U);
        QCOMPARE(countersOf(runFile(folder / "kernelslist.g")), countersOf(run));
        QCOMPARE(countersOf(runBytes(sampleTrace("transpose/kernel-1.traceg") +
                                     sampleTrace("transpose/kernel-2.traceg"))),
                 countersOf(run));
        QCOMPARE(launchesOf(runFile(folder, "//@ kernel transpose_tiled\n")),
                 "transpose_tiled:512");
        QVERIFY(
            messagesOf(runFile(folder, "//@ kernel other\n")).contains("it has transpose_naive"));
    }

    void aListMayNameFilesThatWereRenamed() {
        const ScratchFolder folder;
        folder.write("kernel-1.traceg", sampleTrace("transpose/kernel-1.traceg"));
        folder.write("tiled.traceg", sampleTrace("transpose/kernel-2.traceg"));
        const Run run = runFile(folder.write(
            "kernelslist.g", "kernel-1.traceg\n#old.traceg\ntiled.traceg\n./kernel-1.traceg\n"));
        QCOMPARE(launchesOf(run), "transpose_naive:256 transpose_tiled:512 transpose_naive:256");
    }

    void aLaunchLineSurvivesTheDashesOfAWebPage() {
        std::string text = sampleTrace("particles_mem_trace.txt");
        text.replace(text.find(" - grid size"), 3, "\u00A0\u2013 ");
        QCOMPARE(runBytes(text).report.launches.at(0).kernel, "move");
    }

    void aListNamesOnlyFilesBesideIt() {
        QVERIFY(messagesOf(runBytes("kernel-7.traceg\n")).startsWith("error 1: there is no file"));
        QVERIFY(messagesOf(runBytes("kernel/../../x.trace\n")).contains("the list's own folder"));
    }

    void memTraceLanesAtZeroAreInactive() {
        const std::string old =
            "Kernel add - grid size 1,1,1 - block size 32,1,1 - nregs 8 - shmem "
            "0 - cuda stream id 0\n";
        QCOMPARE(requestsIn("hello\n" + old + "no line end here" +
                            memTraceRecord("CTA 0,0,0 - warp 3 - STG.E.64", 64, 8, 2) +
                            memTraceRecord("CTA 0,0,0 - warp 3 - LDS.U", 0, 0)),
                 QStringList({"global store 8: 0=64 1=72", "shared load 4: 0=0"}));
    }

    void memTraceRecordsFindTheirLaunch() {
        const std::string records = memTraceLoad(0) + memTraceLoad(2) + memTraceLoad(2);
        QCOMPARE(launchesOf(runBytes(records)), "launch_0:1 launch_2:2");
        for (const int first : {0, 1}) {
            const std::string early = memTraceLaunch("a", first) + memTraceLaunch("b", first + 1) +
                                      memTraceLaunch("c", first + 2);
            QCOMPARE(launchesOf(runBytes(early + records)), "a:1 b:0 c:2");
        }
    }

    void theProgramMayPrintNumbersBeforeTheFirstRecord() {
        const std::string numbers = QByteArray("12.5\n").repeated(500).toStdString();
        QCOMPARE(launchesOf(runBytes(numbers + memTraceLoad(0))), "launch_0:1");
    }

    void aDamagedMemTraceRecordIsReported() {
        const Run run = runBytes(memTraceLoad(0).insert(200, "sum = 3\n") + memTraceLoad(0));
        QCOMPARE(requestsOf(run), 1U);
        QVERIFY(messagesOf(run).startsWith("warning 1: this record is damaged"));
    }
};

WARPSCOPE_TEST(SassTracesTest)
#include "sass_traces_test.moc"
