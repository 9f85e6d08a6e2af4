// The survey leaps over blocks and turns of loops. Running every one of them is the reference.

#include "model/launch/builtin_front_end.h"
#include "model/ptx/compiled_front_end.h"
#include "model/simulation/counts/counter_names.h"
#include "model/simulation/survey/launch_survey.h"
#include "tests/simulation/running.h"
#include "tests/support/test.h"
#include "tests/support/toolkit.h"

#include <fmt/format.h>

#include <random>

using namespace warpscope;
using namespace warpscope::test;

namespace {

/// Kernels of nested loops and guards, over indices made with every integer operation.
class KernelWriter {
public:
    explicit KernelWriter(unsigned seed) : random_(seed) {}

    std::string write() {
        const std::string body = statements(0);
        const unsigned width = 1 + below(12);
        const unsigned height = 1 + below(4);
        return fmt::format("__global__ void k(float* a, float* b) {{\n__shared__ float s[256];\n"
                           "int t = threadIdx.x, x = blockIdx.x * blockDim.x + t, y = blockIdx.y, "
                           "z = blockIdx.z;\n{}}}\n//@ buffer float a[3000]\n//@ buffer float "
                           "b[1 << 20]\n//@ launch k<<<dim3({}, {}, 2), {}>>>(a, b)\n",
                           body, width, height, 24 + 8 * below(6));
    }

private:
    unsigned below(std::size_t count) { return random_() % count; }
    std::string oneOf(const std::vector<std::string>& choices) {
        return choices[below(choices.size())];
    }

    std::string value(int depth) {
        if (depth == 0)
            return oneOf(names_);
        const std::string a = value(depth - 1);
        const std::string b = value(static_cast<int>(below(depth)));
        const std::string n = oneOf({"2", "3", "4", "7", "8", "31", "32", "33", "100", "256"});
        const std::string form = oneOf({"{0} + {1}",
                                        "{0} + {1}",
                                        "{0} * {2} + {1}",
                                        "{0} * {2} + {1}",
                                        "{0} - {1}",
                                        "{0} / {2}",
                                        "{0} % {2}",
                                        "{0} & {2}",
                                        "{0} & ~{2}",
                                        "{0} | {2}",
                                        "{0} ^ t",
                                        "{0} & 56",
                                        "{0} << 4 | {1} & 15",
                                        "{0} * 32 ^ {1}",
                                        "{0} >> 3",
                                        "{0} << 2",
                                        "min({0}, {2})",
                                        "max({0}, {1})",
                                        "{0} * y",
                                        "-{0}",
                                        "{0} < {2} ? {1} : {2}",
                                        "(int)(unsigned char){0}",
                                        "(int)((unsigned){0} % {2})"});
        return "(" + fmt::format(fmt::runtime(form), a, b, n) + ")";
    }

    std::string condition() {
        std::string text = value(static_cast<int>(below(3)));
        text += oneOf({" < ", " <= ", " > ", " >= ", " == ", " != "});
        return text + (below(2) == 0 ? value(0) : std::to_string(below(150)));
    }

    std::string loop(int depth) {
        const std::string name = fmt::format("k{}", depth);
        const std::string form = oneOf(
            {"for (int {0} = 0; {0} < {1}; ++{0})", "for (int {0} = t; {0} < 4 * {1}; {0} += 8)",
             "for (int {0} = {1}; {0} >= y; --{0})", "for (int {0} = 0; {0} <= x / 16; ++{0})",
             "for (int {0} = y; {0} != y + 2 * {1}; {0} += 2)",
             "for (int {0} = 1; {0} < {1}; {0} *= 2)"});
        const std::string head = fmt::format(fmt::runtime(form), name, 5 + below(25));
        names_.insert(names_.end(), 2, name);
        std::string body = statements(depth + 1);
        if (below(5) == 0)
            body += "if (" + condition() + ") break;\n";
        names_.resize(names_.size() - 2);
        return head + " {\n" + body + "}\n";
    }

    std::string statements(int depth) {
        std::string text;
        for (unsigned left = 1 + below(2); left > 0; --left) {
            const unsigned kind = below(depth < 2 ? 8 : 5);
            if (kind >= 5) {
                text += loop(depth);
                continue;
            }
            if (kind >= 3)
                text += "if (" + condition() + ") ";
            const std::string index = value(static_cast<int>(below(3)));
            text += fmt::format(fmt::runtime(oneOf({"a[{}] += 1;\n", "b[500000 + {}] = 1;\n",
                                                    "b[t] = s[{} & 255];\n", "x += {} & 1;\n"})),
                                index);
        }
        return text;
    }

    std::mt19937 random_;
    std::vector<std::string> names_{"t", "x", "x", "y", "z"};
};

struct Surveyed {
    std::map<std::string, std::uint64_t> counters;
    BlockWork work;
    std::size_t boxes = 0;
    bool strays = false;
};

/// With `foldsAfter`, it tries to fold the grid once it has spent so many steps.
Surveyed surveyOf(const Run& run, Compiler compiler, double foldsAfter = 0) {
    Diagnostics ignored;
    const Control control;
    ir::Program program =
        compiler == Compiler::Nvrtc
            ? translateAsCompiled(run.scenario, run.machine, ignored, control).program
            : translateAsWritten(run.scenario, run.machine, ignored, control).program;
    ir::placeArrays(program.arrays);
    const ir::Code code = ir::assemble(program, ir::SliceGoal::Addresses).front();
    ir::MemoryImage image(program.arrays, ir::MemoryImage::Ungiven::Zeros);
    std::vector<Site> sites;
    ir::LaunchContext context(program, program.launches.front(), code, image,
                              {.addSite = [&](Site site) {
                                  sites.push_back(std::move(site));
                                  return static_cast<std::uint32_t>(sites.size() - 1);
                              }});
    LaunchSurvey survey(context, run.machine, control);
    survey.extendTo(foldsAfter);
    survey.foldGrid(1e12);
    survey.extendTo(1e12);
    Counters counters;
    for (std::size_t site = 0; site < survey.demands().size(); ++site)
        counters.of(sites[site].space, sites[site].op).demand += survey.demands()[site];
    return {namedCounters(counters), survey.work(), survey.boxes().size(),
            !context.findings(true).empty()};
}

Run runExactly(const std::string& text, Compiler compiler) {
    Scenario scenario{text};
    scenario.overrides.settings.compiler = compiler;
    return simulate(test::withToolkit(scenario), {.exact = true, .threads = 1});
}

void compareWithExactRun(const std::string& text, Compiler compiler, double foldsAfter = 0) {
    const Run run = runExactly(text, compiler);
    QVERIFY2(!run.failed(), (complaintsOf(run) + text).c_str());
    const LaunchReport& launch = run.report.launches.front();
    Counters demands;
    for (const auto& [site, tally] : launch.sites)
        demands.of(site.space, site.op).demand += tally.demand;
    const Surveyed surveyed = surveyOf(run, compiler, foldsAfter);
    QVERIFY2(surveyed.counters == namedCounters(demands), text.c_str());
    QVERIFY2(countNear(surveyed.work.instructions) == launch.warpInstructions, text.c_str());
    QVERIFY2(countNear(surveyed.work.flops) == launch.flops, text.c_str());
    QVERIFY2(countNear(surveyed.work.barriers) == launch.barriers, text.c_str());
    QVERIFY2(surveyed.strays == (complaintsOf(run).find("out of bounds") != std::string::npos),
             text.c_str());
}

} // namespace

class SurveyTest : public QObject {
    Q_OBJECT

private slots:
    void itCountsWhatRunningEverythingCounts() {
        for (unsigned seed = 0; seed < 400 && !QTest::currentTestFailed(); ++seed)
            compareWithExactRun(KernelWriter(seed).write(), Compiler::Builtin);
    }

    void itCountsCompiledCodeToo() {
        if (!test::canCompile())
            QSKIP("NVRTC was not found");
        for (unsigned seed = 1000; seed < 1030 && !QTest::currentTestFailed(); ++seed)
            compareWithExactRun(KernelWriter(seed).write(), Compiler::Nvrtc);
    }

    void valuesMayPassBetweenWarps() {
        compareWithExactRun(
            "__global__ void k(float* a, const int* length) { __shared__ int n;\n"
            "if (threadIdx.x == 40) n = length[blockIdx.x]; __syncthreads();\n"
            "for (int k = threadIdx.x; k < n; k += 64) a[k] = 0;\n"
            "if (__syncthreads_or(threadIdx.x > n)) a[__shfl_sync(~0u, n, 3)] = 1; }\n"
            "//@ buffer float a[2000]\n//@ buffer int length[50] = random(0, 1999)\n"
            "//@ launch k<<<50, 64>>>(a, length)\n",
            Compiler::Builtin);
    }

    void aFlatGridOfMatricesIsFoldedIntoFewBoxes_data() {
        QTest::addColumn<bool>("compiled");
        QTest::newRow("as written") << false;
        QTest::newRow("as compiled") << true;
    }

    void aFlatGridOfMatricesIsFoldedIntoFewBoxes() {
        QFETCH(bool, compiled);
        if (compiled && !test::canCompile())
            QSKIP("NVRTC was not found");
        const Compiler compiler = compiled ? Compiler::Nvrtc : Compiler::Builtin;
        // The lower halves of 5 × 8 matrices of 64 × 64, with two blocks to a row. The last matrix
        // leaves the array.
        const std::string text =
            "__global__ void k(float* a) { unsigned i = blockIdx.x * 32 + threadIdx.x;\n"
            "unsigned x = i % 64, y = i / 64 % 64, head = i / 4096 % 8, batch = i / 32768;\n"
            "if (x <= y) a[((batch * 64 + y) * 8 + head) * 65 + x] = 0; }\n"
            "//@ buffer float a[5 * 64 * 8 * 65 - 20]\n//@ launch k<<<5 * 8 * 128, 32>>>(a)\n";
        constexpr double kStepsOfAFewBoxes = 20'000;
        compareWithExactRun(text, compiler, kStepsOfAFewBoxes);
        // Unfolded, no box is longer than a row. Folded, each block of a matrix starts at most one,
        // and the stray block cuts its own into three.
        const Run run = runExactly(text, compiler);
        QVERIFY(surveyOf(run, compiler).boxes >= 5 * 8 * 64);
        const std::size_t boxes = surveyOf(run, compiler, kStepsOfAFewBoxes).boxes;
        QVERIFY2(boxes <= 128 + 2, qPrintable(QString::number(boxes)));
    }

    void aGuardCutsTheGridIntoFewBoxes() {
        // 99 full blocks, one that ends at a warp's fourth lane, and 100 that do nothing.
        const Run run = runExactly("__global__ void k(float* a) { int i = blockIdx.x * 64 + "
                                   "threadIdx.x; if (i < 6340) a[i] = 0; }\n"
                                   "//@ buffer float a[6340]\n//@ launch k<<<200, 64>>>(a)\n",
                                   Compiler::Builtin);
        QCOMPARE(surveyOf(run, Compiler::Builtin).boxes, 3U);
    }
};

WARPSCOPE_TEST(SurveyTest)
#include "survey_test.moc"
