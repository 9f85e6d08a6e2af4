// Each row computes %r9 and traps unless it is the value that the PTX manual's rule gives by hand.

#include "tests/ptx/ptx_support.h"

using namespace warpscope;
using namespace warpscope::test;

namespace {

struct Computation {
    const char* body;
    const char* expected; ///< An operand.
};

const std::vector<Computation> kComputations{
    {"mov.u32 %r9, (3 + 4) * 2 - (1 << 2);", "10"},
    {"add.sat.s32 %r9, 0x7fffffff, 5;", "0x7fffffff"},
    {"add.cc.u32 %r1, 0xffffffff, 1; addc.u32 %r9, 5, 6;", "12"},
    {"add.cc.u32 %r1, -1, 1; addc.cc.u32 %r1, -1, 0; addc.u32 %r9, 0, 0;", "1"},
    {"sub.cc.u32 %r1, 0, 1; subc.u32 %r9, 9, 2;", "6"},
    {"mad.lo.cc.u32 %r1, 0x10000, 0xffff, 0x10000; madc.hi.u32 %r9, 0x10000, 0x30000, 1;", "5"},
    {"mul.hi.s32 %r9, -2, 0x40000000;", "-1"},
    {"mul.wide.s16 %r9, -3, 1000;", "-3000"},
    {"mad.wide.u32 %rd1, 0x80000000, 6, 1; mov.b64 {_, %r9}, %rd1;", "3"},
    {"mul24.lo.s32 %r9, 0x00ffffff, 7;", "-7"},
    {"mul24.hi.u32 %r9, 0x7f010000, 0x300;", "0x300"},
    {"div.s32 %r1, -7, 2; rem.s32 %r2, -7, 2; mad.lo.s32 %r9, %r1, 10, %r2;", "-31"},
    {"sad.u32 %r9, 3, 10, 100;", "107"},
    {"min.u32 %r1, -1, 4; max.s32 %r9, -9, %r1;", "4"},
    {"max.s16x2 %r9, 0xffff0005, 0x00020003;", "0x00020005"},
    {"dp4a.s32.u32 %r9, 0x000002ff, 0x0000ff03, 10;", "517"},
    {"dp2a.hi.u32.u32 %r9, 0x00020001, 0x04030000, 0;", "11"},
    {"shr.s32 %r9, -16, 99;", "-1"},
    {"shf.l.wrap.b32 %r9, 0xf0000000, 1, 36;", "0x1f"},
    {"shf.r.clamp.b32 %r9, 5, 7, 40;", "7"},
    {"popc.b64 %r1, -1; clz.b32 %r2, 1; add.u32 %r9, %r1, %r2;", "95"},
    {"brev.b32 %r9, 3;", "0xc0000000"},
    {"bfind.s32 %r9, -9;", "3"},
    {"bfind.shiftamt.u32 %r9, 0;", "-1"},
    {"bfe.s32 %r9, 0xa0, 4, 4;", "-6"},
    {"bfe.u32 %r9, 0xabcd, 4, 8;", "0xbc"},
    {"bfi.b32 %r9, 0xff5, 0x1234, 4, 4;", "0x1254"},
    {"bmsk.clamp.b32 %r9, 4, 3;", "0x70"},
    {"szext.wrap.s32 %r9, 0x1c, 3;", "-4"},
    {"prmt.b32 %r9, 0x83221100, 0x77665544, 0x7b41;", "0x77ff4411"},
    {"prmt.b32.f4e %r9, 0x33221100, 0x77665544, 1;", "0x44332211"},
    {"lop3.b32 %r9, 0xf0, 0xcc, 0xaa, 0x96;", "0x96"},
    {"cnot.b32 %r9, 0;", "1"},
    {"fma.rn.f32 %r9, 0f40000000, 1.5, -0.5;", "0f40200000"},
    {"add.sat.f32 %r9, 0.75, 0.75;", "0f3F800000"},
    {"rcp.rn.f32 %f1, 4.0; sqrt.approx.f32 %f1, %f1; lg2.approx.f32 %r9, %f1;", "0fBF800000"},
    {"copysign.f32 %r9, -1.0, 2.0;", "0fC0000000"},
    {"testp.subnormal.f32 %p1, 0f00000001; selp.u32 %r9, 1, 0, %p1;", "1"},
    {"mov.b32 %r1, 0x40003c00; fma.rn.f16x2 %r9, %r1, %r1, %r1;", "0x46004000"},
    {"cvt.rn.bf16x2.f32 %r9, 1.0, 2.0;", "0x3f804000"},
    {"cvt.rn.f16.f32 %h1, 2.5; cvt.rni.s32.f16 %r9, %h1;", "2"},
    {"cvt.rmi.f32.f32 %f1, -1.5; cvt.rzi.s32.f32 %r9, %f1;", "-2"},
    {"cvt.rzi.u32.f32 %r9, -3.0;", "0"},
    {"mov.b32 %r1, 0x180; cvt.s32.s8 %r9, %r1;", "-128"},
    {"cvt.sat.u8.s32 %r1, 300; cvt.sat.s8.s32 %r2, -300; add.s32 %r9, %r1, %r2;", "127"},
    {"setp.ne.f32 %p1, 0f7FC00000, 1.0; setp.ltu.f32 %p2, 0f7FC00000, 1.0;"
     "selp.u32 %r1, 1, 0, %p1; selp.u32 %r9, %r1, 7, %p2;",
     "0"},
    {"setp.lo.u32 %p1, 1, -1; setp.lt.and.s32 %p2|%p3, 1, -1, %p1; selp.u32 %r9, 4, 5, %p3;", "4"},
    {"set.gt.f32.s32 %r9, 2, 1;", "0f3F800000"},
    {"slct.u32.s32 %r9, 1, 2, -5;", "2"},
    {"mov.u32 %r9, 1; setp.eq.u32 %p1, %r0, 99; @%p1 mov.u32 %r9, 2; @!%p1 add.u32 %r9, %r9, 4;",
     "5"},
    {".reg .v2 .b32 pair; mov.v2.b32 pair, {6, 7}; mov.b32 %r9, pair.y;", "7"},
    {"ld.global.s8 %r9, [%rd0 + 800];", "-56"},
    {"ld.global.v4.u8 {%h1, %h2, %h3, %h4}, [%rd0 + 2052]; mov.b32 %r9, {%h1, %h2};", "0x00020001"},
    {"ld.const.u32 %r9, [table + 4];", "20"},
    {"ld.global.u64 %rd1, [second]; ld.u32 %r9, [%rd1];", "20"},
    {"mov.u32 %r1, tile; st.shared.u32 [%r1 + 8], 9; cvta.shared.u64 %rd1, tile; ld.u32 %r9, [%rd1 "
     "+ 8];",
     "9"},
    {"cvta.shared.u64 %rd1, tile; isspacep.shared %p1, %rd1; isspacep.shared %p2, %rd0;"
     "selp.u32 %r1, 1, 0, %p1; selp.u32 %r9, 7, %r1, %p2;",
     "1"},
    {"cp.async.ca.shared.global [tile], [%rd0 + 16], 16; cp.async.wait_all; ld.shared.u32 %r9, "
     "[tile + 12];",
     "7"},
    {"st.shared.u32 [tile], 5; cp.async.ca.shared.global [tile], [%rd0 + 16], 4, 0; ld.shared.u32 "
     "%r9, [tile];",
     "0"},
    {"shl.b32 %r1, %r0, 2; mov.u32 %r2, tile; add.u32 %r1, %r1, %r2; st.shared.u32 [%r1], %r0; "
     "bar.warp.sync -1;"
     "mad.lo.u32 %r3, %r0, 16, %r2; ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r9}, [%r3];",
     "%r0"},
    {"atom.global.add.u32 %r1, [%rd0], 2; ld.global.u32 %r9, [%rd0];", "64"},
    {"atom.global.add.u32 %r1, [%rd0], 1; redux.sync.add.u32 %r9, %r1, -1;", "496"},
    {"st.shared.f32 [tile], 0.0; red.shared.add.f32 [tile], 0.5; ld.shared.u32 %r9, [tile];",
     "0f41800000"},
    {"mov.b32 %r1, 0x3c000000; red.global.add.noftz.f16x2 [%rd0], %r1; ld.global.u32 %r9, [%rd0];",
     "0x50000000"},
    {"atom.global.cas.b32 %r1, [%rd0 + 4], 1, 8; ld.global.u32 %r9, [%rd0 + 4];", "8"},
    {"shfl.sync.idx.b32 %r9, %r0, 3, 0x181f, -1; and.b32 %r8, %r0, 24; add.u32 %r8, %r8, 3;",
     "%r8"},
    {"shfl.sync.up.b32 %r9|%p1, %r0, 2, 0, -1; sub.u32 %r8, %r0, 2; selp.u32 %r8, %r8, %r0, %p1;",
     "%r8"},
    {"shfl.down.b32 %r1|%p1, %r0, 4, 31; vote.ballot.b32 %r9, %p1;", "0x0fffffff"},
    {"shfl.sync.bfly.b32 %r9, %r0, 5, 31, -1; xor.b32 %r8, %r0, 5;", "%r8"},
    {"and.b32 %r1, %r0, 1; match.any.sync.b32 %r9, %r1, -1; shl.b32 %r8, 0x55555555, %r1;", "%r8"},
    {"mov.u32 %r1, %lanemask_lt; popc.b32 %r9, %r1;", "%r0"},
    {"setp.lt.u32 %p1, %r0, 5; bar.red.popc.u32 %r9, 0, !%p1;", "27"},
    {"mbarrier.init.shared.b64 [tile], 32; mbarrier.arrive.shared.b64 %rd1, [tile];"
     "mbarrier.test_wait.shared.b64 %p1, [tile], %rd1; selp.u32 %r9, 1, 0, %p1;",
     "1"},
    {"tex.1d.v4.s32.s32 {%r9, %r1, %r2, %r3}, [%rd0, {%r0}];", "%r0"},
    {"list: .branchtargets even, odd; and.b32 %r8, %r0, 1; brx.idx %r8, list;"
     "even: mov.u32 %r9, 0; bra done; odd: mov.u32 %r9, 1; done:",
     "%r8"},
    {"{ bra out; out: } { bra out; trap; out: } call (%r9), twice, (21);", "42"},
    {"mov.u64 %rd1, twice; p: .callprototype (.reg .u32 _) _ (.reg .u32 _); call (%r9), %rd1, (4), "
     "p;",
     "8"},
    // The sum of 0 to the lane, by recursion through local memory.
    {"call (%r9), sum, (%r0); mad.lo.u32 %r8, %r0, %r0, %r0; shr.u32 %r8, %r8, 1;", "%r8"},
};

constexpr const char* kComputationDeclarations =
    ".const .u32 table[] = {10, 20}; .global .u64 second = generic(table) + 4;"
    ".shared .align 16 .b8 tile[512];"
    ".func (.reg .u32 y) twice(.reg .u32 x) { add.u32 y, x, x; ret; }"
    ".func (.reg .u32 y) sum(.reg .u32 x) { .reg .pred p; .reg .u32 t; .local .u32 mine;"
    " mov.u32 y, 0; setp.eq.u32 p, x, 0; @p ret; st.local.u32 [mine], x; sub.u32 t, x, 1;"
    " call (y), sum, (t); ld.local.u32 t, [mine]; add.u32 y, y, t; ret; }";

} // namespace

class InstructionTest : public QObject {
    Q_OBJECT

private slots:
    void instructionsComputeWhatTheManualSays_data() {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("expected");
        for (const Computation& row : kComputations)
            QTest::newRow(row.body) << row.body << row.expected;
    }

    void instructionsComputeWhatTheManualSays() {
        QFETCH(QString, body);
        QFETCH(QString, expected);
        const auto trappingIf = [&](const char* comparison) {
            return runCompiled(
                ptxKernel(fmt::format("{} setp.{}.b32 %p8, %r9, {}; @%p8 trap;", body.toStdString(),
                                      comparison, expected.toStdString()),
                          kComputationDeclarations));
        };
        QCOMPARE(errorsOf(trappingIf("ne")), "");
        QVERIFY(errorsOf(trappingIf("eq")).contains("trap"));
    }
};

WARPSCOPE_TEST(InstructionTest)
#include "instruction_test.moc"
