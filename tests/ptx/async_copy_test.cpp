// cp.async with a source size or ignore-src. The sectors were measured on an H200.

#include "tests/ptx/ptx_support.h"

using namespace warpscope;
using namespace warpscope::test;

class AsyncCopyTest : public QObject {
    Q_OBJECT

    /// Lane t copies 16 bytes, from word `first` + 4t of 4096. %r2 is how many of them lie among
    /// the first `bytes`, and %p1 says that none does.
    static Run copy(int first, int bytes, std::string_view last, std::string_view after = "") {
        return runCompiled(ptxKernel(
            fmt::format(
                "mad.wide.u32 %rd1, %r0, 16, %rd0; mov.u32 %r1, s; mad.lo.u32 %r1, %r0, 16, "
                "%r1; mad.lo.s32 %r2, %r0, -16, {}; max.s32 %r2, %r2, 0; min.s32 %r2, %r2, "
                "16; setp.eq.u32 %p1, %r2, 0;\n"
                "cp.async.ca.shared.global [%r1], [%rd1 + {}], 16, {}; cp.async.wait_all;{}",
                bytes, 4 * first, last, after),
            ".shared .align 16 .b8 s[512];"));
    }

private slots:
    void lanesThatReadNothingAskForNoSector() {
        for (const auto& [bytes, sectors] : {std::pair{512, 16U}, {504, 16U}, {136, 5U}, {0, 0U}}) {
            for (const char* last : {"%r2", "%p1"}) {
                const Run run = copy(0, bytes, last);
                QCOMPARE(counterOf(run, "global.load.sectors"), sectors);
                QCOMPARE(counterOf(run, "global.load.requests"), bytes > 0 ? 1U : 0U);
                QCOMPARE(widthsOf(run, Space::Shared, Op::Store), "1x16");
            }
        }
    }

    void onlyTheBytesThatAreReadMustBeInBounds() {
        const auto warningsWith = [](int bytes) {
            Scenario scenario = copy(0, bytes, "%r2").scenario;
            scenario.text.replace(scenario.text.find("data[4096]"), 10, "data[126]");
            return messagesOf(runWith(Compiler::Nvrtc, scenario), Severity::Warning);
        };
        QCOMPARE(warningsWith(504), "");
        QVERIFY(warningsWith(505).contains("out of bounds"));
    }

    void theRestIsZeros() {
        // Words 256 to 259 hold 0x100 to 0x103, and five bytes are read.
        QCOMPARE(errorsOf(copy(256, 5, "%r2",
                               "ld.shared.v4.u32 {%r4, %r5, %r6, %r7}, [s]; mad.lo.u32 %r8, %r5, "
                               "65536, %r4; add.u32 %r8, %r8, %r6; add.u32 %r8, %r8, %r7; "
                               "setp.ne.u32 %p2, %r8, 0x10100; @%p2 trap;")),
                 "");
    }
};

WARPSCOPE_TEST(AsyncCopyTest)
#include "async_copy_test.moc"
