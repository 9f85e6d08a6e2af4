#include "model/report/diagnostic_text.h"
#include "model/report/what_if_output.h"
#include "model/scenario/directive_edits.h"
#include "tests/support/test.h"

using namespace warpscope;

namespace {

Run recordedRun(const std::string& text) {
    RunOptions options;
    options.record = true;
    return simulate({text}, options);
}

QString joinedValues(const char* axis) {
    QStringList values;
    for (const std::string& value : parseAxis(axis).values)
        values << QString::fromStdString(value);
    return values.join(' ');
}

Sweep finishedSweep(const std::string& text, const std::vector<SweepAxis>& axes, int threads = 0) {
    Sweep sweep = planSweep({text}, axes);
    RunOptions options;
    options.threads = threads;
    runSweep(sweep, {text}, options);
    return sweep;
}

} // namespace

class WhatIfTest : public QObject {
    Q_OBJECT

private slots:
    void aDirectiveIsAppendedReplacedAndRemoved() {
        QCOMPARE(withDirective("a[i]", "arch", "sm_20"), "a[i]\n//@ arch sm_20\n");
        QCOMPARE(withDirective("  //@ l1  16 // why\na[i];\n//@ l1 32\n", "l1", "48"),
                 "  //@ l1  48 // why\na[i];\n");
        QCOMPARE(withDirective("//@ dlcm\n", "dlcm", "cg"), "//@ dlcm cg\n");
        QCOMPARE(withoutDirective("//@ block 64\n//@ blocks 2\na[i]; //@ block", "block"),
                 "//@ blocks 2\na[i]; //@ block");
    }

    void aLineThatIsNotInForceIsNotEdited() {
        const std::string commented = "a[i];\n/*\n//@ arch k40\n*/\n";
        QVERIFY(!directiveValue(commented, "arch"));
        QCOMPARE(withDirective(commented, "arch", "sm_80"), commented + "//@ arch sm_80\n");
        const std::string documented = "//@param n the stride\na[n * i];\n";
        QCOMPARE(withDefine(documented, "n", "2"), documented + "//@ param n = 2\n");
        QCOMPARE(withDirective("/* A remark. */\na[i];\n//@ l1 16\n", "l1", "48"),
                 "/* A remark. */\na[i];\n//@ l1 48\n");
    }

    void contentsGoIntoTheBuffersOwnLine() {
        const ArrayInfo at{.name = "at", .bytes = 128, .elementType = "int"};
        QCOMPARE(withContents("//@ buffer int cat[4]\n//@ buffer int at[N] = 0\n", at, "i"),
                 "//@ buffer int cat[4]\n//@ buffer int at[N] = i\n");
        QCOMPARE(withContents("a[at[i]];\n", at, "i"), "a[at[i]];\n//@ buffer int at[32] = i\n");
    }

    void aSharedLoadIsNoPartnerOfAGlobalOne() {
        const Run before = recordedRun("a[i];");
        const Run after = recordedRun("tile[i];");
        QCOMPARE(matchingRequest(compareRuns(before, after), before, after, 0), std::nullopt);
    }

    void aComparisonOpensOnAnAccessThatDiffers() {
        const Run after = recordedRun("a[i];\nb[8 * i];");
        QCOMPARE(tellingDifference(compareRuns(recordedRun("a[i];\nb[i];"), after), after, 0),
                 std::optional<RequestIndex>(1));
    }

    void aValueCannotStartAnotherLine() {
        QCOMPARE(withDefine("", "N", "1\nevil()"), "//@ param N = 1 evil()\n");
    }

    void keyedDirectivesLeaveOtherKeysAlone() {
        const char* text = "//@ cache ab cg\n//@ cache a cs\n";
        QCOMPARE(withCacheOp(text, "a", CacheOp::Nc), "//@ cache ab cg\n//@ cache a nc\n");
        QCOMPARE(withCacheOp(text, "a", CacheOp::Default), "//@ cache ab cg\n");
        QCOMPARE(withDefine("//@ param N=4 in 1..8\n//@ param NN = 2\n", "N", "16"),
                 "//@ param N = 16 in 1..8\n//@ param NN = 2\n");
    }

    void aShapeGoesIntoLaunchLinesIfThereAreAny() {
        QCOMPARE(withBlock("a[i];\n", {32, 8}), "a[i];\n//@ block 32,8\n");
        QCOMPARE(withBlock("//@ launch k<f(1, 2)><<<dim3(N, 2), B, 64>>>(a, b)\n", {16, 4}),
                 "//@ launch k<f(1, 2)><<<dim3(N, 2), dim3(16, 4), 64>>>(a, b)\n");
    }

    void parametersOfEveryOriginCanBeSet() {
        for (const char* text :
             {"//@ param S = 1 in 1..8\na[i * S];", "#define S 1\na[i * S];", "a[i * S]"}) {
            const Parameter parameter = recordedRun(text).outline.parameters.at(0);
            QCOMPARE(recordedRun(withParameter(text, parameter, 4))
                         .report.counters()
                         .total()
                         .demand.sectors,
                     16U);
        }
    }

    void anArrayCanBeMovedToAnySpace() {
        for (const char* text :
             {"v[i * 2]", "double* v;\nv[i * 2];", "__shared__ int u[4], v[64], w[2];\nv[i * 2];",
              "float v[64], u[4]; v[i * 2];"}) {
            for (const Space space :
                 {Space::Global, Space::Local, Space::Shared, Space::Constant}) {
                const Report before = recordedRun(text).report;
                const std::string edited = withArrayDeclaration(
                    text, before.arrays.at(before.launches.at(0).sites.at(0).site.array), space,
                    "short");
                const Run after = recordedRun(edited);
                QVERIFY2(!after.failed(), edited.c_str());
                QCOMPARE(after.report.counters().of(space).demand.requestedBytes, 64U);
            }
        }
    }

    void writtenOverridesRunAsTheFlagsDid() {
        Scenario scenario{
            test::readFile(test::projectPath("tests/data/kernels/transpose_tiled.cu"))};
        scenario.overrides = {.settings = {.arch = "k40", .bankBytes = 8},
                              .grid = Dim3{2, 3},
                              .defines = {{"PAD", "2"}, {"N", "96"}}};
        const Run flagged = simulate(scenario);
        QVERIFY(!flagged.failed());
        QVERIFY(simulate({withOverrides(scenario.text, scenario.overrides)}).report.counters() ==
                flagged.report.counters());
    }

    void aDiffHasUnifiedHunks() {
        QCOMPARE(diffText(diffLines("a\nb\nc\nd\ne\nf\n", "a\nB\nc\nd\ne\nf\ng\n")),
                 "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n@@ -6,1 +6,2 @@\n f\n+g\n");
        QVERIFY(diffLines("a\n", "a\n").empty());
    }

    void accessesKeepTheirPartnersThroughAnEdit() {
        const Comparison comparison = compareRuns(recordedRun("a[2 * i];\nb[i];\nd[i] = 0;"),
                                                  recordedRun("c[i];\n\nb[i];\na[i];"));
        QStringList pairs;
        for (const AccessChange& change : comparison.accesses) {
            pairs << QString::fromStdString((change.before ? change.before->site.text : "") + ">" +
                                            (change.after ? change.after->site.text : ""));
        }
        QCOMPARE(pairs.join(' '), ">c[i] b[i]>b[i] a[2 * i]>a[i] d[i]>");
        QCOMPARE(comparison.accesses[2].transactions().difference(), "−50%");
    }

    void aComparisonNamesWhatWasChanged() {
        const std::string text = "__shared__ float s[32][32 + PAD];\ns[lane][0];\n";
        const Comparison comparison = compareRuns(recordedRun(withDefine(text, "PAD", "0")),
                                                  recordedRun(withDefine(text, "PAD", "1")));
        QCOMPARE(comparison.beforeLabel() + " " + comparison.afterLabel(), "PAD = 0 PAD = 1");
        QCOMPARE(comparison.verdict(), "Shared wavefronts: 32 → 1 (−96.9%).");
    }

    void aFlagOfOneSideAloneIsADifference() {
        Scenario scenario{"#ifdef FAST\na[i];\n#else\na[2 * i];\n#endif\n"};
        const Run plain = simulate(scenario);
        scenario.overrides.defines["FAST"] = "1";
        scenario.overrides.settings.registers = 32;
        const Comparison comparison = compareRuns(plain, simulate(scenario));
        QCOMPARE(comparison.beforeLabel(), "without -D FAST, default registers");
        QCOMPARE(comparison.afterLabel(), "FAST = 1, 32 registers");
    }

    void aSweptNameMayBeInAHeader() {
        Scenario scenario{"a[INDEX]"};
        scenario.overrides.forcedIncludes = {"index.h"};
        QCOMPARE(planSweep(scenario, {parseAxis("STEP=1,2")}).points.size(), 2U);
    }

    void aSuggestedFolderIsOneWordToAShell() {
        const auto flagFor = [](const char* folder) {
            return messageWithFlags({.folderToAllow = folder});
        };
        QCOMPARE(flagFor("/src/lib-2"), " Allow it with -I /src/lib-2");
        QCOMPARE(flagFor("/src/a;$(b)"), " Allow it with -I '/src/a;$(b)'");
        QCOMPARE(flagFor("/src/it's"), " Allow it with -I '/src/it'\\''s'");
    }

    void journeysStayOnTheSameTurnOfTheSameAccess() {
        const Run before = recordedRun("for (int k = 0; k < 3; ++k) a[i + k];");
        const Run after = recordedRun("for (int k = 0; k < 3; ++k) { b[i]; a[i + k]; }");
        QCOMPARE(matchingRequest(compareRuns(before, after), before, after, 3),
                 std::optional<RequestIndex>(1));
    }

    void axesAreRangesStepsOrLists() {
        QCOMPARE(joinedValues("n=-1..2"), "-1 0 1 2");
        QCOMPARE(joinedValues("n=0..9:4, 32"), "0 4 8 32");
        QCOMPARE(joinedValues("n=3..30:x2"), "3 6 12 24");
        QVERIFY(joinedValues("arch=all").startsWith("sm_10 sm_13 sm_20"));
        for (const char* bad : {"n", "=1", "n=", "n=1,,2", "n=5..1", "n=1..4:0", "n=0..4:x2",
                                "n=a..b", "n=1..9223372036854775807"})
            QVERIFY_THROWS_EXCEPTION(InputError, parseAxis(bad));
    }

    void aSweepThatCannotWorkIsRefusedBeforeItRuns() {
        const Scenario scenario{"a[i * stride]"};
        for (const char* bad : {"strid=1..4", "stride=1..1000000000", "arch=sm_1", "dlcm=xx",
                                "block=32y8", "cache:a=zz"})
            QVERIFY_THROWS_EXCEPTION(InputError, planSweep(scenario, {parseAxis(bad)}));
        QVERIFY_THROWS_EXCEPTION(
            InputError, planSweep(scenario, {parseAxis("stride=1"), parseAxis("stride=2")}));
    }

    void theTextbookStridePlotFollowsTheRules() {
        const TextbookSweep textbook = textbookSweeps().back();
        const Sweep sweep = finishedSweep(
            textbook.scenario.text, {parseAxis(textbook.axis), parseAxis("arch=sm_20,sm_90")});
        QCOMPARE(sweep.points.size(), 64U);
        QCOMPARE(sweep.suggestedMetric().name, "efficiency");
        for (const SweepPoint& point : sweep.points) {
            const int wordsMovedTogether = point.values[1] == "sm_20" ? 32 : 8;
            QCOMPARE(sweep.suggestedMetric().of(point.summary.value()),
                     1.0 / std::min(std::stoi(point.values[0]), wordsMovedTogether));
        }
    }

    void aSweepIsTheSameOnAnyNumberOfThreads() {
        const std::vector<SweepAxis> axes{parseAxis("s=1..9"), parseAxis("block=32,64x2")};
        QCOMPARE(sweepCsv(finishedSweep("a[i * s]", axes, 1)),
                 sweepCsv(finishedSweep("a[i * s]", axes, 4)).c_str());
    }

    void aPointThatFailsLeavesTheOthers() {
        const Sweep sweep = finishedSweep("a[i / n]", {parseAxis("n=0..1")});
        QVERIFY(!sweep.points[0].summary && sweep.points[1].summary);
        QVERIFY(!hasErrors(diagnosticsOf(sweep)));
        QVERIFY(hasErrors(diagnosticsOf(finishedSweep("a[i / n]", {parseAxis("n=0")}))));
        const QJsonArray points =
            QJsonDocument::fromJson(sweepJsonText(sweep).c_str())["points"].toArray();
        QVERIFY(points[0].toObject().contains("error"));
        QCOMPARE(points[1]["values"]["n"].toInt(), 1);
        QCOMPARE(points[1]["counters"]["global.load.sectors"].toInt(), 4);
    }

    void aSweepStopsWhenCancelled() {
        const Scenario scenario{"a[i * s]"};
        Sweep sweep = planSweep(scenario, {parseAxis("s=1..1000")});
        std::stop_source stop;
        RunOptions options;
        options.control.stop = stop.get_token();
        QVERIFY_THROWS_EXCEPTION(
            Cancelled, runSweep(sweep, scenario, options,
                                [&](std::size_t, const SweepPoint&) { stop.request_stop(); }));
        QVERIFY(!sweep.points.back().summary);
    }
};

WARPSCOPE_TEST(WhatIfTest)
#include "what_if_test.moc"
