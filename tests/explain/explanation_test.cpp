#include "model/explain/explanation.h"
#include "model/report/report_text.h"
#include "tests/support/test.h"

using namespace warpscope;

class ExplanationTest : public QObject {
    Q_OBJECT

    static Explanation explained(const QString& arch, const QString& text,
                                 RequestIndex request = 0) {
        Scenario scenario{text.toStdString()};
        scenario.overrides.settings.arch = arch.toStdString();
        const Run run = simulate(scenario, {.record = true});
        if (run.failed())
            throw std::runtime_error(run.diagnostics.back().message);
        return explain(run, Playhead(run.recording).seek(request));
    }

private slots:
    // The figures are worked by hand from each generation's rules.
    void theArithmeticIsTheRequestsOwn_data() {
        for (const char* column : {"arch", "text", "headline", "detail", "fix"})
            QTest::addColumn<QString>(column);
        const auto row = [](const char* arch, const char* text, const char* headline,
                            const char* detail, const char* fix) {
            QTest::addRow("%s %s", arch, text) << arch << text << headline << detail << fix;
        };
        row("sm_10", "a[tid ^ 1]", "32 transactions, where 2 would do",
            "only if lane k takes word k", "Let lane k take element k: 2 transactions.");
        row("sm_13", "a[tid + 1]", "3 transactions, where 2 would do", "128 of 224 bytes",
            "Start on a 128-byte boundary: 2 transactions.");
        row("sm_13", "a[tid * 2]", "2 transactions, the fewest possible", "128 of 256 bytes",
            "would move 128 bytes");
        row("sm_90", "tile[tid * 8]", "8 wavefronts, where 1 would do", "an 8-way conflict",
            "stride of 36");
        row("sm_90", "if (tid % 2) a[tid];", "4 sectors, where 2 would do",
            "Only 16 lanes take part", "");
        row("sm_20", "a[tid ^ 5]", "1 transaction, the fewest possible", "in a shuffled order", "");
        row("sm_20", "a[tid * 3 + 8]", "4 transactions, where 1 would do",
            "Lanes are 12 bytes apart and start 32 bytes into a line, so they touch 4 lines: 128 "
            "of 512 bytes are used.",
            "Try -dlcm=cg: 12 sectors, 384 bytes.");
        row("sm_20", "float4* a; a[tid]", "4 transactions, the fewest possible",
            "a quarter-warp at a time", "");
        row("sm_35", "a[tid]", "1 transaction, the fewest possible",
            "L1 is bypassed, and DRAM supplies 128 B", "");
        row("sm_35", "float* a; __ldg(&a[tid])", "8 transactions, the fewest possible",
            "four at a time", "");
        row("sm_35", "LocalArray[threadIdx.x]", "32 transactions, where 1 would do",
            "32 lines: 128 of 4,096 bytes", "Give all lanes one index (1 transaction)");
        row("sm_35", "LocalArray[0] = 1", "1 transaction, the fewest possible",
            "L1 keeps the written words", "");
        row("sm_70", "a[tid + 11]", "5 sectors, where 4 would do", "start 12 bytes into a sector",
            "Start on a 32-byte boundary: 4 sectors.");
        row("sm_70", "a[tid * 3] = 0", "12 sectors, where 4 would do", "go on to L2",
            "(a struct of arrays): 4 sectors.");
        row("sm_70", "a[tid % 4 + tid / 4 * 100]", "8 sectors, where 4 would do",
            "runs of 4 that are 400 bytes apart", "one row");
        row("sm_90",
            "struct Cell { int id; float mass; }; Cell* c; c[tid / 16 * 64 + tid % 16].id = 1",
            "8 sectors, where 4 would do", "in runs of 16",
            "4 of the 8 bytes of its Cell. Keep each member in an array of its own (a struct of "
            "arrays): 4 sectors.");
        row("sm_90", "struct Pair { float a, b; }; Pair* p; Pair q = p[tid];",
            "8 sectors, where 4 would do", "8 bytes apart", "__align__(8)");
        row("sm_90", "a[2 * tid] + a[2 * tid + 1]", "8 sectors, where 4 would do", "8 bytes apart",
            "8 bytes in one vector access");
        row("sm_90", "a[tid / 16 * 101 + tid % 16]", "5 sectors, where 4 would do", "runs of 16",
            "Start each run of lanes on a 32-byte boundary");
        row("sm_90", "__shared__ float4 s[32]; s[tid].x", "4 wavefronts, where 1 would do",
            "a 4-way conflict", "4 of the 16 bytes of its float4");
        row("sm_90", "a[tid * 16]", "32 sectors, where 4 would do",
            "DRAM supplies 2 KB, as it reads neighbouring sectors too", "4 sectors.");
        row("sm_90", "int* a; atomicAdd(a, 1)", "32 sectors, where 1 would do",
            "take turns, here 32", "one lane");
        row("sm_90", "tile[tid * 32]", "32 wavefronts, where 1 would do",
            "bank 0. A bank gives one row a wavefront: a 32-way conflict",
            "Pad by 4 bytes, to a stride of 132: 1 wavefront.");
        row("sm_90", "__shared__ int s[32]; atomicCAS(&s[tid], 0, 1);",
            "2 wavefronts, the fewest possible", "takes two wavefronts", "");
        row("sm_90", "tile[0]", "1 wavefront, the fewest possible", "broadcast", "");
        row("sm_90", "__shared__ double s[32]; s[tid]", "2 wavefronts, the fewest possible",
            "a half-warp at a time", "");
        row("sm_13", "__shared__ char s[32]; s[tid]", "8 wavefronts, where 2 would do",
            "broadcasts only one word", "whole 4-byte word");
        row("sm_90", "constTable[tid % 4]", "4 passes, where 1 would do", "4 different addresses",
            "shared or global");
    }

    void theArithmeticIsTheRequestsOwn() {
        QFETCH(QString, arch);
        QFETCH(QString, text);
        QFETCH(QString, headline);
        QFETCH(QString, detail);
        QFETCH(QString, fix);
        const Explanation explanation = explained(arch, text);
        QCOMPARE(QString::fromStdString(explanation.headline), headline);
        QVERIFY2(QString::fromStdString(explanation.detail).contains(detail),
                 explanation.detail.c_str());
        QVERIFY2(QString::fromStdString(explanation.fix).contains(fix), explanation.fix.c_str());
        QCOMPARE(explanation.fix.empty(), fix.isEmpty());
        QCOMPARE(explanation.verdict == Verdict::Ideal, headline.endsWith("fewest possible"));
    }

    // Two warps with an 8-way conflict each: 16 wavefronts, of which 2 are needed.
    void aReportGivesTheProfilersBankConflicts() {
        const Run run = simulate({"__shared__ int s[512]; s[8 * threadIdx.x];\n//@ block 64"});
        QVERIFY(
            QString::fromStdString(reportText(run, {})).simplified().contains("14 bank conflicts"));
    }

    void aReportExplainsAnIdealAccessToo() {
        const Run run = simulate({"__shared__ int4 s[32]; int4 v = s[tid];"}, {.record = true});
        const QString text = QString::fromStdString(reportText(run, {})).simplified();
        QVERIFY2(text.contains("4 wavefronts, the fewest possible") &&
                     text.contains("quarter-warp") && !text.contains("bank conflict"),
                 qPrintable(text));
    }

    void aHitNamesTheWarpThatFetchedItsLine() {
        QVERIFY(explained("sm_20", "//@ block 64\na[lane]", 1)
                    .detail.ends_with("L1 has it all from warp 0."));
    }

    // In 8-byte mode, words 1 + 33k put lanes 0 and 31 into bank 0; in 4-byte mode no two meet.
    void aToggleIsOfferedOnlyWhereItHelps() {
        const auto toggleFor = [](const char* arch, const char* text) {
            const Explanation explanation = explained(arch, text);
            return explanation.setting
                       ? explanation.setting->first + " " + explanation.setting->second
                       : "";
        };
        QCOMPARE(toggleFor("sm_35", "//@ bank-mode 8\ntile[tid * 33 + 1]"), "bank-mode 4");
        QCOMPARE(toggleFor("sm_35", "tile[tid * 64]"), "");
        QCOMPARE(toggleFor("sm_20", "a[tid * 32]"), "dlcm cg");
        QCOMPARE(toggleFor("sm_20", "a[tid * 2]"), "");
        QCOMPARE(toggleFor("sm_90", "a[tid * 32]"), "");
    }
};

WARPSCOPE_TEST(ExplanationTest)
#include "explanation_test.moc"
