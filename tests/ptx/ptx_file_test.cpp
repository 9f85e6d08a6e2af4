// PTX as the input, which needs no toolkit: these run with it hidden.

#include "model/ptx/code/module.h"
#include "tests/ptx/ptx_support.h"

using namespace warpscope;
using namespace warpscope::test;

class PtxFileTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        toolkit = qgetenv("WARPSCOPE_CUDA");
        qputenv("WARPSCOPE_CUDA", "none");
    }

    void cleanupTestCase() { qputenv("WARPSCOPE_CUDA", toolkit); }

    void withoutNvrtcTheMessageSaysHowToGetIt() {
        QVERIFY(!canCompile());
        QVERIFY(errorsOf(runCompiled("a[tid]")).contains("was not found, and WARPSCOPE_CUDA"));
        QCOMPARE(errorsOf(runWith(Compiler::Auto, {"a[tid]"})), "");
    }

    void ptxIsRecognisedPastComments() {
        QVERIFY(looksLikePtx("//\n/* .x */ .version 3.1"));
        QVERIFY(!looksLikePtx("// .version 3.1\na[tid]"));
    }

    void symbolsGoByTheirSourceNames() {
        QCOMPARE(ptx::sourceNameOf("_Z3addIfEvPT_"), "add");
        QCOMPARE(ptx::sourceNameOf("_ZN2ns4gemmILi8EEEvPf"), "gemm");
        QCOMPARE(ptx::sourceNameOf("_ZZ1kIfLi8EEvPT_E4tile_0"), "tile");
        QCOMPARE(ptx::sourceNameOf("_Z99x"), "_Z99x");
    }

    void fermiPtxWith32BitAddressesRunsWithoutDirectives() {
        const Run run = runCompiled(R"(.version 3.0
.target sm_20
.address_size 32
.file 1 "old.cu"
.entry _Z4skipPfi(.param .u32 _Z4skipPfi_param_0, .param .u32 _Z4skipPfi_param_1) {
    .reg .s32 %r<9>; .reg .f32 %f<2>;
    .shared .align 4 .b8 stage[4096];
    ld.param.u32 %r1, [_Z4skipPfi_param_0];
    ld.param.u32 %r2, [_Z4skipPfi_param_1];
    cvta.to.global.u32 %r1, %r1;
    .loc 1 4 1
    mov.u32 %r3, %tid.x;
    mul.lo.s32 %r3, %r3, %r2;
    mad.lo.s32 %r4, %r3, 4, %r1;
    ld.global.f32 %f1, [%r4+4];
    cvta.shared.u32 %r5, stage;
    shl.b32 %r3, %r3, 2;
    add.s32 %r5, %r3, %r5;
    st.f32 [%r5], %f1;
    ret;
}
//@ param param_1 = 2
//@ grid 1
//@ block 32
)");
        QCOMPARE(errorsOf(run), "");
        QCOMPARE(run.report.launches.at(0).kernel, "skip");
        QCOMPARE(counterOf(run, "global.load.sectors"), 8U); // bytes 4 to 255
        QCOMPARE(counterOf(run, "shared.store.wavefronts"), 2U);
        QCOMPARE(run.report.launches[0].sites.at(0).site.range.line, 15);
    }

    void anAddressFromEitherOfTwoArraysKeepsItsBank() {
        // The odd lanes are 32 words on, so each shares a bank with its even neighbour.
        const Run run = runCompiled(ptxKernel(
            "and.b32 %r1, %r0, 1; setp.eq.u32 %p1, %r1, 0; mov.u32 %r2, a; mov.u32 %r3, b;"
            "selp.u32 %r4, %r2, %r3, %p1; and.b32 %r5, %r0, 30; mad.lo.u32 %r4, %r5, 4, %r4;"
            "st.shared.u32 [%r4], 1;",
            ".shared .u32 a[32]; .shared .u32 b[32];"));
        QCOMPARE(messagesOf(run, Severity::Warning), "");
        QCOMPARE(counterOf(run, "shared.store.wavefronts"), 2U);
    }

    void cacheOperatorsReachTheSites() {
        const Run run = runCompiled(
            ptxKernel("ld.global.cg.u32 %r1, [%rd0];\nld.global.nc.u32 %r1, [%rd0];\n"
                      "ld.volatile.global.u32 %r1, [%rd0];\nst.global.cs.u32 [%rd0], %r1;"));
        std::vector<CacheOp> operators;
        for (const SiteReport& each : run.report.launches.at(0).sites)
            operators.push_back(each.site.cacheOp);
        QCOMPARE(operators,
                 (std::vector{CacheOp::Cg, CacheOp::Nc, CacheOp::Volatile, CacheOp::Cs}));
    }

    void aMatrixProductCountsAsArithmetic() {
        const Run run = runCompiled(ptxKernel(
            "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%f1, %f2, %f3, %f4},"
            "{%r0, %r0, %r0, %r0}, {%r0, %r0}, {%f1, %f2, %f3, %f4}; st.global.f32 [%rd0], %f1;"));
        QCOMPARE(run.report.launches.at(0).flops, 2U * 16 * 8 * 16);
    }

    void anUnmodelledInstructionIsReportedWithItsLine() {
        const std::string video = "vadd.u32.u32.u32 %r1, %r0, %r0;\n";
        const Run stored = runCompiled(ptxKernel(video + "st.global.u32 [%rd0], %r1;"));
        QCOMPARE(errorsOf(stored), "");
        QVERIFY(messagesOf(stored).contains("2: warning: the PTX instruction 'vadd.u32.u32.u32'"));
        const Run addressed = runCompiled(
            ptxKernel(video + "mad.wide.u32 %rd1, %r1, 4, %rd0; st.global.u32 [%rd1], 0;"));
        QVERIFY(errorsOf(addressed).contains("vadd"));
    }

    void badPtxNamesThePlaceAndTheCause_data() {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("message");
        const auto row = [](const QString& body, const char* message) {
            QTest::newRow(message) << body << message;
        };
        row("add.u32 %r1, %r0;", "needs at least 3 operands");
        row("add %r1, %r0, 1;", "lacks a type");
        row("add.u32 %r1, %r0, %r99;", "'%r99' is not declared");
        row("add.u32 5, %r0, 1;", "needs a register");
        row("ld.global.u32 %r1, %rd0;", "address in brackets");
        row("mov.u32 %r1, 0x;", "not a PTX number");
        row("mov.u32 %r1, 1 2;", "expected ';'");
        row("bra nowhere;", "label that does not exist");
        row("call missing;", "no declared function");
        row(".shared .b8 big[99999999999999];", "is larger than");
        row(".const .u8 t[2][99999999] = {{1}, {2}};", "operands and initial values");
        row("/* open", "never ends");
        row("mov.u32 %r1, " + QString(5000, '(') + "1;", "operand is nested");
        row(QString(5000, '{'), "braces are nested");
    }

    void badPtxNamesThePlaceAndTheCause() {
        QFETCH(QString, body);
        QFETCH(QString, message);
        const QString errors = errorsOf(runCompiled(ptxKernel(body.toStdString())));
        QVERIFY2(errors.startsWith("2: error") && errors.contains(message), qPrintable(errors));
    }

    void aFrameLargerThanCudaAllowsIsRefused() {
        QVERIFY(errorsOf(runCompiled(ptxKernel(".local .b8 big[600000]; st.local.u8 [big], 1;")))
                    .contains("bytes of local memory"));
    }

    void callsThatMultiplyAreRefused() {
        std::string functions = ".func f0 { ret; }";
        for (int i = 1; i < 60; ++i)
            functions += fmt::format(".func f{0} {{ call f{1}; call f{1}; ret; }}", i, i - 1);
        QVERIFY(errorsOf(runCompiled(ptxKernel("call f59;", functions))).contains("calls inlined"));
    }

private:
    QByteArray toolkit;
};

WARPSCOPE_TEST(PtxFileTest)
#include "ptx_file_test.moc"
