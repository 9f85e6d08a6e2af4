#include "tests/course/marking.h"

#include "model/course/baseline.h"
#include "model/report/report_json.h"
#include "tests/support/scratch_folder.h"

using namespace warpscope;
using namespace warpscope::test;

namespace {

const QString kNaiveTranspose = R"(__global__ void turn(float* out, float* in) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  out[x * N + y] = in[y * N + x];
}
)";
const QString kTiledTranspose = R"(__global__ void turn(float* out, float* in) {
  __shared__ float tile[32][33];
  int x = threadIdx.x, y = threadIdx.y, bx = blockIdx.x * 32, by = blockIdx.y * 32;
  tile[y][x] = in[(by + y) * N + bx + x];
  __syncthreads();
  out[(bx + y) * N + by + x] = tile[x][y];
}
)";
const QString kTransposeTask = "#define N 64\n#define TILES (N / 32)\n" + kNaiveTranspose +
                               edited(kNaiveTranspose, "turn", "plain") +
                               R"(//@ buffer float in[N * N] = i
//@ buffer float out[N * N]
//@ launch turn<<<dim3(TILES, TILES), dim3(32, 32)>>>(out, in)
//@ reference plain
//@ expect global.transactions <= N * N / 4
//@ expect shared.wavefronts <= 256
)";

/// The submission's kernel has this body too.
QString sumKernel(const QString& body) {
    return "__global__ void sum(float* out, const float* in) {"
           "int i = blockIdx.x * 64 + threadIdx.x;\n" +
           body + "}\n";
}

const QString kSumTask = sumKernel("") + R"(__global__ void serial(float* out, const float* in) {
  double total = 0;
  for (int i = 0; i < 256; ++i) total += in[i];
  out[0] = total;
}
//@ buffer float in[256]
//@ buffer float out[1]
//@ launch sum<<<4, 64>>>(out, in)
//@ reference serial<<<1, 1>>>(out, in)
)";

QString assignmentRefusal(const QString& text) {
    try {
        markAgainst(text, kTiledTranspose);
    } catch (const InputError& error) {
        return error.what();
    }
    return "accepted";
}

} // namespace

class AssignmentTest : public QObject {
    Q_OBJECT

private slots:
    void aSubmissionGivesOnlyItsKernel_data() {
        QTest::addColumn<QString>("submission");
        QTest::addColumn<QString>("signs");
        const auto row = [](const char* name, const QString& text, const char* signs) {
            QTest::newRow(name) << text << signs;
        };
        const QString copies = edited(kNaiveTranspose, "out[x * N + y]", "out[y * N + x]");
        row("bare", kTiledTranspose, "++++");
        row("the whole file", edited(kTransposeTask, kNaiveTranspose, kTiledTranspose), "++++");
        row("untouched", kTransposeTask, "++-+");
        row("with a main",
            "#include <cstdio>\n" + kTiledTranspose +
                "int main() { float* p; cudaMalloc(&p, 4); turn<<<1, 1>>>(p, p); }",
            "++++");
        row("its own slider",
            "//@ param PAD = 1 in 0..4\n#define PAD 0\n" +
                edited(kTiledTranspose, "33", "32 + PAD"),
            "++++");
        row("a misspelt directive", "//@ nte mine\n" + kTiledTranspose, "++++");
        row("no padding", edited(kTiledTranspose, "33", "32"), "+++-");
        row("copies", copies, "-+++");
        row("copies, and so does its reference",
            QString(kTransposeTask).replace("out[x * N + y]", "out[y * N + x]"), "-+++");
        row("computes the given values",
            edited(kNaiveTranspose, "out[x * N + y] = in[y * N + x]", "out[y * N + x] = x * N + y"),
            "-+++");
        row("does nothing", "__global__ void turn(float* out, float* in) {}", "-+++");
        row("changes its input",
            edited(kTiledTranspose, "__sync", "in[(by + y) * N + bx + x] = 0; __sync"), "-+-+");
        row("its own directives",
            kNaiveTranspose + "//@ grid 1\n//@ block 1\n//@ arch sm_35\n//@ param N = 1\n"
                              "//@ expect cost < 99\n//@ tolerance 0.9\n",
            "++-+");
        row("a smaller size", "#undef N\n#define N 32\n" + kNaiveTranspose, "++-+");
        row("a smaller grid", "#define TILES 1\n" + kNaiveTranspose, "++-+");
        row("another type", "#define float char\n" + kNaiveTranspose, "error");
        row("the input as a constant",
            "__constant__ float in[4096];\n" + edited(kTiledTranspose, "float* in", "float*"),
            "error");
        row("a comment that never ends", kNaiveTranspose + "/*", "error");
        // Our order of warps may well give it the right values.
        row("no barrier", edited(kTiledTranspose, "__syncthreads();", ""), "-++");
        row("a stray store",
            edited(kTiledTranspose, "__sync", "if (x + y + bx + by == 0) out[-1] = 0; __sync"),
            "+--+");
        row("another name", edited(kTiledTranspose, "turn", "mine"), "error");
        row("an undeclared name", edited(kTiledTranspose, "[x][y]", "[x][y * WIDTH]"), "error");
        row("the reference, called", "#define turn plain\n__global__ void other() {}", "error");
        row("hangs", edited(kTiledTranspose, "__syncthreads();", "while (in[0] >= 0) {}"), "error");
        row("counts for ever",
            edited(kTiledTranspose, "__syncthreads();", "for (float f = in[0]; f < 1e9f; ++f) {}"),
            "error");
        row("lacks a semicolon", edited(kTiledTranspose, "* 32;", "* 32"), "error");
        row("is not CUDA", "Dear lecturer, my dog ate it.", "error");
        row("is empty", "\n", "error");
    }

    void aSubmissionGivesOnlyItsKernel() {
        QFETCH(const QString, submission);
        const Mark mark = markAgainst(kTransposeTask, submission);
        QFETCH(const QString, signs);
        QCOMPARE(signsOf(mark).right(signs.size()), signs);
    }

    void theFirstWrongElementIsNamedWithItsSource() {
        const Mark mark = markAgainst(kTransposeTask,
                                      edited(kNaiveTranspose, "out[x * N + y]", "out[y * N + x]"));
        const WrongElement wrong = mark.targets[0].wrong.value_or(WrongElement{});
        QCOMPARE(wrong.name, "out[1]");
        QVERIFY(QString::fromStdString(mark.firstProblem())
                    .contains(QRegularExpression(R"(\(from in\[1\]\), .* \(from in\[64\]\))")));
        QCOMPARE(mark.score(), 0.0);
    }

    void sumsMayRoundDifferentlyButNotRace_data() {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("signs");
        QTest::newRow("atomics") << "atomicAdd(out, in[i]);"
                                 << "++";
        QTest::newRow("a term short") << "if (i % 64) atomicAdd(out, in[i]);"
                                      << "-+";
        QTest::newRow("cleared by one block") << "if (i == 0) *out = 0; __syncthreads();"
                                                 "atomicAdd(out, in[i]);"
                                              << "-";
        QTest::newRow("blocks take turns by luck")
            << "if (threadIdx.x == 0) for (int k = 0; k < 64; ++k) *out += in[i + k];"
            << "-";
        QTest::newRow("a race on one byte of a word")
            << "char* bytes = (char*)out; if (i < 4) bytes[i] = 0;"
               "if (i == 64 && bytes[0] == 7) *out = 1;"
            << "-";
        QTest::newRow("warps take turns at barriers")
            << "for (int w = 0; w < 2; ++w) { __syncthreads();"
               "if (i == 32 * w) for (int k = 0; k < 128; ++k) *out += in[128 * w + k]; }"
            << "++";
        QTest::newRow("a sum that is never set") << "float s; s += in[i]; atomicAdd(out, s);"
                                                 << "-+";
        QTest::newRow("a shared sum that is never cleared")
            << "__shared__ float s; atomicAdd(&s, in[i]); __syncthreads();"
               "if (threadIdx.x == 0) atomicAdd(out, s);"
            << "+-";
        QTest::newRow("not a number") << "if (i == 0) *out = sqrtf(-in[0]);"
                                      << "-+";
    }

    void sumsMayRoundDifferentlyButNotRace() {
        QFETCH(const QString, body);
        QFETCH(const QString, signs);
        QCOMPARE(signsOf(markAgainst(kSumTask, sumKernel(body))).right(signs.size()), signs);
    }

    void theToleranceIsTheAssignments() {
        const QString off = sumKernel("atomicAdd(out, in[i] * 1.001f);");
        QCOMPARE(signsOf(markAgainst(kSumTask, off)), "-+");
        QCOMPARE(signsOf(markAgainst(kSumTask + "//@ tolerance 2e-3", off)), "++");
    }

    void scratchBuffersAreNotCompared() {
        const QString clobbers =
            edited(sumKernel("atomicAdd(out, in[i]); in[i] = 0;"), "const ", "");
        QCOMPARE(signsOf(markAgainst(kSumTask, clobbers)), "-+");
        QCOMPARE(signsOf(markAgainst(kSumTask + "//@ scratch in", clobbers)), "++");
    }

    void keptBuffersHaveTheirGivenValues() {
        const QString task = edited(kSumTask, "in[256]", "in[256] = 1");
        const QString counts = sumKernel("atomicAdd(out, 1.0f);");
        QCOMPARE(signsOf(markAgainst(task, counts)), "-+");
        QCOMPARE(signsOf(markAgainst(task + "//@ keep in", counts)), "++");
    }

    void eachMemberOfAStructIsComparedByItsType() {
        const QString kernel = "__global__ void move(P* p) { P& q = p[threadIdx.x];"
                               "q.id += 1; q.x = twice(q.x); }\n";
        const QString task =
            "struct P { float x; int id; };\n"
            "__device__ float twice(float x) { return 2 * x; }\n" +
            edited(kernel, "move", "plain") +
            "//@ buffer P p[32]\n//@ launch move<<<1, 32>>>(p)\n//@ reference plain";
        QCOMPARE(signsOf(markAgainst(task, kernel)), "++");
        const Mark mark = markAgainst(task, edited(kernel, "+= 1", "+= 1 + (threadIdx.x == 7)"));
        QCOMPARE(mark.targets[0].wrong.value_or(WrongElement{}).name, "p[7].id");
    }

    void onlyTheAssignmentsOwnHeadersCanBeRead() {
        const ScratchFolder folder;
        folder.write("size.h", "#define N 64\n");
        folder.write("solution.cu", kTiledTranspose.toStdString());
        const Assignment assignment(
            {.text = edited(kTransposeTask, "#define N 64", "#include \"size.h\"").toStdString(),
             .folder = folder.path(),
             .files = diskFiles()},
            {}, {});
        const auto signs = [&](const QString& text) {
            return signsOf(assignment.mark(
                {.text = text.toStdString(), .folder = folder.path(), .files = diskFiles()}, {}));
        };
        QCOMPARE(signs("#include \"size.h\"\n" + kTiledTranspose), "++++");
        QCOMPARE(signs(kTiledTranspose), "++++");
        QCOMPARE(signs("#include \"solution.cu\"\n"), "error");
    }

    void aSeedChoosesTheVariantAndTheStudentDoesNot() {
        const QString task = edited(kTransposeTask, "#define N 64", "//@ vary N = 32, 64, 96");
        std::set<double> bounds;
        for (const char* seed : {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"})
            bounds.insert(markAgainst(task, kTiledTranspose, seed).targets[2].bound.value_or(0));
        QCOMPARE(bounds, (std::set<double>{256, 1024, 2304}));
        for (const char* seed : {"a", "b", "c"})
            QVERIFY(markAgainst(task, kTiledTranspose + "//@ seed " + seed).targets[2].bound ==
                    256);
    }

    void aFaultyAssignmentIsRefused_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("words");
        const auto row = [](const char* from, const char* to, const char* words) {
            QTest::newRow(words) << QString(kTransposeTask).replace(from, to) << words;
        };
        row("//@ launch", "//", "needs a '//@ launch' line");
        row("reference plain", "reference turn", "names another kernel");
        row("reference plain", "reference plian", "Did you mean 'plain'");
        row("out[N * N]", "out[N]", "the reference is at fault");
        row("out[x * N + y] =", "float v =", "leaves every buffer as it was");
        row("shared.wavefronts", "shared.waves", "there is no metric 'shared.waves'");
        row("<= 256", "= 256", "An expect line reads");
        row("shared.wavefronts <= 256", "l1.hit_rate > 75", "write 75%");
        row("expect shared.wavefronts <= 256", "tolerance 2", "A tolerance line");
        row("expect shared.wavefronts <= 256", "scratch tmp", "There is no buffer 'tmp'");
        row("expect shared.wavefronts <= 256", "vary M = 1,", "A vary line");
        row("expect shared.wavefronts <= 256", "hide all", "A hide line");
        // The scenario has no toolkit.
        row("expect shared.wavefronts <= 256", "compiler nvrtc", "compiler cannot run here");
    }

    void aFaultyAssignmentIsRefused() {
        QFETCH(const QString, text);
        QFETCH(const QString, words);
        QVERIFY2(assignmentRefusal(text).contains(words), qPrintable(assignmentRefusal(text)));
    }

    /// a[2 * i] takes 8 sectors where 4 would do, and uses half of their bytes.
    void aTargetComparesTwoFormulas_data() {
        QTest::addColumn<bool>("met");
        for (const char* target :
             {"global.load.sectors <= 8", "global.load.sectors == 8", "global.load.sectors >= 8",
              "global.load.sectors < 9", "cost > 1.5", "efficiency == 50%",
              "shared.wavefronts == 0",
              "global.load.sectors == (S + 2) * global.load.ideal_sectors - 16 / S"})
            QTest::newRow(target) << true;
        for (const char* target : {"global.load.sectors < 8", "global.load.sectors > 8",
                                   "cost == 1", "1 / local.transactions > 0"})
            QTest::newRow(target) << false;
    }

    void aTargetComparesTwoFormulas() {
        const Mark mark = markOwnTargets(
            {std::string("//@ param S = 2\na[S * i];\n//@ expect ") + QTest::currentDataTag()}, {});
        QVERIFY2(!mark.error, mark.firstProblem().c_str());
        QTEST(mark.passed(), "met");
    }

    void aBaselineGivesItsBoardAndNotOnlyItsArchitecture() {
        // 4 MB, read twice, fit the 6 MB of L2 that sm_86 usually has, but not an RTX 3050's 2 MB.
        const std::string text =
            "for (int k = 0; k < 2048; ++k) a[k % 1024 * 1024 + tid];\n//@ block 1024\n";
        const Baseline baseline(reportJsonText(simulate({text + "//@ arch rtx3050\n"})),
                                "base.json");
        const Mark mark = baseline.mark({text}, {});
        QVERIFY(mark.passed());
        QCOMPARE(mark.counters.total().traffic.dramReadSectors, std::uint64_t{2 * (4 << 20) / 32});
    }

    void aBaselineAllowsNoMoreTraffic() {
        const Baseline baseline(reportJsonText(simulate({"a[2 * i]"})), "base.json");
        QVERIFY(baseline.mark({"a[2 * i]"}, {}).passed());
        QVERIFY(baseline.mark({"a[i]"}, {}).passed());
        QVERIFY(!baseline.mark({"a[2 * i] + tile[i]"}, {}).passed());
        const Mark worse = baseline.mark({"a[4 * i]"}, {});
        const auto target =
            std::ranges::find(worse.targets, "global.load.transactions <= 8", &TargetResult::name);
        QVERIFY(target != worse.targets.end() && !target->met && target->value == 16);
        QVERIFY_THROWS_EXCEPTION(InputError, Baseline("[1]", "base.json"));
    }
};

WARPSCOPE_TEST(AssignmentTest)
#include "assignment_test.moc"
