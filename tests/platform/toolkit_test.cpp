#include "app/platform/programs.h"
#include "model/base/diagnostic.h"
#include "tests/support/test.h"
#include "tests/support/toolkit.h"
#include "tests/support/unix_only.h"

using namespace warpscope;
using Tool = Toolkit::Tool;

class ToolkitTest : public QObject {
    Q_OBJECT

    /// Each thread holds 40 values at once, which 24 registers cannot.
    static CompileRequest hungryKernel(int registerLimit) {
        return {R"(extern "C" __global__ void k(volatile float* a) {
                       float v[40];
                       for (int i = 0; i < 40; ++i) v[i] = a[i];
                       for (int i = 0; i < 40; ++i) a[i] = v[39 - i];
                   })",
                {90, "", registerLimit}};
    }

    static ProgramCall shell(const std::string& script) {
        return {findProgramOnPath("sh").value(), {"-c", script}};
    }

private slots:
    void aProgramGetsItsInputAndYieldsItsStatus() {
        SKIP_UNLESS_UNIX();
        ProgramCall call = shell("cat; echo trouble >&2; exit 3");
        call.input = std::string(1 << 20, 'x');
        const ProgramResult result = runProgram(call);
        QCOMPARE(result.end, ProgramResult::End::Exited);
        QCOMPARE(result.status, 3);
        QVERIFY(result.output == call.input);
        QCOMPARE(result.errors, "trouble\n");
    }

    void aProgramIsEndedAtItsLimits() {
        SKIP_UNLESS_UNIX();
        ProgramCall slow = shell("sleep 100");
        slow.timeLimit = std::chrono::milliseconds(50);
        QCOMPARE(runProgram(slow).end, ProgramResult::End::TimedOut);
        ProgramCall wordy = shell("yes");
        wordy.outputLimitBytes = 1000;
        QCOMPARE(runProgram(wordy).end, ProgramResult::End::TooMuchOutput);
        QCOMPARE(runProgram({"/no/such/program"}).end, ProgramResult::End::NotStarted);
        const std::stop_source stop;
        stop.request_stop();
        QVERIFY_THROWS_EXCEPTION(Cancelled, runProgram(shell("sleep 100"), {stop.get_token()}));
    }

    void aCrashIsToldFromAStatus() {
        SKIP_UNLESS_UNIX();
        QCOMPARE(runProgram(shell("kill -9 $$")).end, ProgramResult::End::Crashed);
    }

    void theMemoryLimitReachesAProgram() {
        SKIP_UNLESS_UNIX();
        ProgramCall call = shell("ulimit -v");
        call.memoryLimitBytes = 512 << 20;
        QCOMPARE(runProgram(call).output, "524288\n");
    }

    void aRegisterLimitCausesSpills() {
        if (!test::canCompile())
            QSKIP("NVRTC was not found");
        const auto toolkit = installedToolkit();
        const CompileResult free = toolkit->compile(hungryKernel(0), {});
        const CompileResult limited = toolkit->compile(hungryKernel(24), {});
        QVERIFY(free.succeeded && limited.succeeded);
        QVERIFY(free.log.find(" 0 bytes spill stores") != std::string::npos);
        QVERIFY(limited.log.find(" 0 bytes spill stores") == std::string::npos);
        QVERIFY(limited.cubin.starts_with("\177ELF"));
    }

    void ptxIsAssembledAndDisassembledWithItsLines() {
        const auto toolkit = installedToolkit();
        if (!toolkit->has(Tool::Assembler) || !toolkit->has(Tool::Disassembler))
            QSKIP("ptxas or nvdisasm was not found");
        const std::string ptx = toolkit->compile(hungryKernel(0), {}).ptx;
        const CompileResult assembled = toolkit->assemble(ptx, {90, "", 24}, {"k"}, {});
        QVERIFY2(assembled.succeeded, assembled.log.c_str());
        QCOMPARE(assembled.target, 90);
        const std::string text = toolkit->disassemble(assembled.cubin, {"--print-line-info"}, {});
        QVERIFY(text.find("STL") != std::string::npos);
        QVERIFY(text.find("line 3") != std::string::npos);
        QVERIFY(!toolkit->assemble("nonsense", {90}, {}, {}).succeeded);
        QVERIFY_THROWS_EXCEPTION(InputError, toolkit->disassemble("nonsense", {}, {}));
    }
};

WARPSCOPE_TEST(ToolkitTest)
#include "toolkit_test.moc"
