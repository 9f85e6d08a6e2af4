// Sampled runs against exact ones. Little effort and GPUs with a small L2 make small launches fare
// as large ones do by default.

#include "model/base/diagnostic_codes.h"
#include "model/ptx/compiled_front_end.h"
#include "model/simulation/counts/counter_names.h"
#include "model/simulation/counts/sampling_text.h"
#include "tests/simulation/running.h"
#include "tests/support/test.h"
#include "tests/support/toolkit.h"

#include <fmt/format.h>

#include <random>
#include <set>

using namespace warpscope;
using namespace warpscope::test;

namespace {

constexpr double kEffort = 0.03;

/// `chance` is below 1000, and varies the sizes.
std::string shapeText(const std::string& name, unsigned chance, std::string_view arch) {
    return fmt::format("#define CHANCE {}\n{}//@ arch {}\n", chance,
                       readFile(projectPath("tests/simulation/shapes") / (name + ".cu")), arch);
}

bool hasNote(const Run& run, std::string_view code) {
    return std::ranges::count(run.diagnostics, code, &Diagnostic::code) > 0;
}

double distanceOf(std::uint64_t a, std::uint64_t b) {
    return static_cast<double>(std::max(a, b) - std::min(a, b));
}

/// Counts within 3%, and traffic to L2 and DRAM within 10%.
void verifyTargets(const Report& sampled, const Report& exact, const std::string& what) {
    auto estimates = namedCounters(sampled.counters());
    for (const auto& [name, count] : namedCounters(exact.counters())) {
        const double allowed = name.starts_with("l2.") || name.starts_with("dram.") ? 0.1 : 0.03;
        QVERIFY2(name.ends_with("hit_sectors") ||
                     distanceOf(estimates[name], count) <= allowed * static_cast<double>(count),
                 fmt::format("{}: {} is {}, not {}", what, name, estimates[name], count).c_str());
    }
}

void verifyTrustedSample(const std::string& text) {
    const Run sampled = runText(text, {.effort = kEffort});
    QVERIFY(sampled.report.sampled() && !hasNote(sampled, codes::kRoughSample));
    verifyTargets(sampled.report, runText(text, {.exact = true}).report, "the sample");
}

struct Coverage {
    int covered = 0;
    int stated = 0;
    std::string misses;
};

void addCoverage(std::map<std::string, Coverage>& coverage, const LaunchReport& sampled,
                 const LaunchReport& exact, const std::string& what) {
    auto estimates = namedCounters(sampled.counters());
    auto truths = namedCounters(exact.counters());
    auto errors = sampled.sampling.value().errors;
    auto either = estimates;
    either.insert(truths.begin(), truths.end());
    for (const auto& [name, unused] : either) {
        Coverage& counter = coverage[name];
        ++counter.stated;
        if (distanceOf(estimates[name], truths[name]) <=
            errors[name] * static_cast<double>(estimates[name]))
            ++counter.covered;
        else
            counter.misses += fmt::format("{}: {} is {} within {:.3f}, not {}\n", what, name,
                                          estimates[name], errors[name], truths[name]);
    }
}

} // namespace

class SamplingTest : public QObject {
    Q_OBJECT

private slots:
    void errorsCoverTheTruthAndTrustedSamplesMeetTheTargets() {
        std::set<std::string> shapes;
        for (const auto& file :
             std::filesystem::directory_iterator(projectPath("tests/simulation/shapes")))
            shapes.insert(file.path().stem().string());
        const std::array archs{"sm_20", "sm_35", "sm_61", "sm_75"};
        std::mt19937 random(1);
        std::map<std::string, Coverage> coverage;
        int trusted = 0;
        for (std::size_t trial = 0; trial < 3 * shapes.size(); ++trial) {
            const std::string& shape = *std::next(shapes.begin(), static_cast<int>(trial / 3));
            const unsigned chance = random() % 1000;
            const char* arch = archs[trial % archs.size()];
            const std::string what = fmt::format("{} {} {}", shape, arch, chance);
            const std::string text = shapeText(shape, chance, arch);
            const Run sampled = runText(text, {.effort = kEffort});
            const Run exact = runText(text, {.exact = true});
            QVERIFY2(complaintsOf(sampled).empty(), (what + complaintsOf(sampled)).c_str());
            for (std::size_t launch = 0; launch < exact.report.launches.size(); ++launch) {
                const LaunchReport& estimate = sampled.report.launches[launch];
                if (estimate.sampling)
                    addCoverage(coverage, estimate, exact.report.launches[launch], what);
            }
            if (!hasNote(sampled, codes::kRoughSample))
                verifyTargets(sampled.report, exact.report, what);
            trusted += sampled.report.sampled() && !hasNote(sampled, codes::kRoughSample) ? 1 : 0;
        }
        QVERIFY2(trusted >= 20, qPrintable(QString::number(trusted)));
        QVERIFY(coverage["dram.read.sectors"].stated >= 40);
        for (const auto& [name, counter] : coverage)
            QVERIFY2(counter.covered >= 0.95 * counter.stated, counter.misses.c_str());
    }

    void whatNoSampleShowsIsRunToItsEnd() {
        // One row among 262,144 holds a fifth of the entries, and only the data say which.
        const Run run =
            runText("__global__ void k(float* y, const int* start, const float* a) {\n"
                    "int r = blockIdx.x * 256 + threadIdx.x; float sum = 0;\n"
                    "for (int j = start[r]; j < start[r + 1]; ++j) sum += a[j]; y[r] = sum; }\n"
                    "//@ buffer int start[262145] = i * 4 + (i > 200000 ? 262144 : 0)\n"
                    "//@ buffer float a[262144 * 5]\n//@ buffer float y[262144]\n"
                    "//@ launch k<<<1024, 256>>>(y, start, a)\n",
                    {.effort = 0.1});
        const auto entries =
            std::ranges::find_if(run.report.launches[0].sites, [&](const auto& each) {
                return run.report.arrays[each.site.array].name == "a";
            });
        QCOMPARE(entries->tally.demand.requestedBytes, 262144U * 5 * 4);
    }

    void aTriangleOfFourThousandRowsIsCountedExactly_data() {
        QTest::addColumn<bool>("compiled");
        QTest::newRow("as written") << false;
        QTest::newRow("as compiled") << true;
    }

    void aTriangleOfFourThousandRowsIsCountedExactly() {
        QFETCH(bool, compiled);
        if (compiled && !test::canCompile())
            QSKIP("NVRTC was not found");
        Scenario scenario{shapeText("lower_half", 20 * (4096 - 384), "sm_90")};
        scenario.overrides.settings.compiler = compiled ? Compiler::Nvrtc : Compiler::Builtin;
        const Run run = simulate(test::withToolkit(scenario));
        QVERIFY(run.report.sampled());
        const Counters counters = run.report.counters();
        const std::uint64_t elements = 4096 * 4097 / 2;
        QCOMPARE(counters.of(Space::Global, Op::Store).demand.requestedBytes, elements * 4);
        QCOMPARE(counters.of(Space::Global, Op::Load).demand.requestedBytes, elements * 4096 * 8);
    }

    void blocksThatFallOutOfStepLoseTheirReuseAsInTheExactRun() {
        // The diagonal's blocks end early, and those that follow them run apart from their wave.
        const std::string text =
            shapeText("scattered_half", 20 * (768 - 256), "sm_61") + "//@ dlcm ca\n";
        const Run sampled = runText(text, {.effort = kEffort});
        const auto readsOf = [](const Run& run) {
            return run.report.counters().total().traffic.dramReadSectors;
        };
        const std::uint64_t exact = readsOf(runText(text, {.exact = true}));
        QVERIFY(sampled.report.sampled());
        QVERIFY2(distanceOf(readsOf(sampled), exact) <= 0.05 * static_cast<double>(exact),
                 fmt::format("{}, not {}", readsOf(sampled), exact).c_str());
    }

    void loopsThatTheExactPartNeverReachesDoNotSpoilAnEstimate() {
        // A thread goes along its row twice, and all blocks are resident from the start.
        const std::string text =
            "__global__ void k(float* out, const float* in) { int row = (blockIdx.x * 32 + "
            "threadIdx.x) * 2001; float most = 0;\n"
            "for (int j = 0; j < 2001; ++j) most = fmaxf(most, in[row + j]);\n"
            "for (int j = 0; j < 2001; ++j) out[row + j] = in[row + j] - most; }\n"
            "//@ grid 56\n//@ block 32\n//@ arch sm_61\n//@ dlcm ca\n";
        verifyTrustedSample(text);
    }

    void moreSetsAreFollowedWhereFewLeaveTooMuchToChance() {
        // The first sample of sets leaves this launch's writes to DRAM in doubt by over a fifth.
        verifyTrustedSample(shapeText("growing_loop", 0, "sm_35"));
    }

    void aFlatGridThatTheKernelTakesApartIsSampled() {
        // The lower halves of 32 × 8 products. Unfolded, its survey would have 80,000 boxes.
        verifyTrustedSample(
            "__global__ void k(float* out, const float* a, const float* b) {\n"
            "int i = blockIdx.x * 32 + threadIdx.x; float sum = 0;\n"
            "int x = i % 128, y = i / 128 % 128, head = i / 16384 % 8, batch = i / 131072;\n"
            "for (int k = 0; x <= y && k < 8; ++k)\n"
            "sum += a[((batch * 128 + y) * 8 + head) * 8 + k] *\n"
            "b[((batch * 8 + head) * 8 + k) * 128 + x];\nout[i] = sum; }\n"
            "//@ buffer float a[1 << 18]\n//@ buffer float b[1 << 18]\n"
            "//@ buffer float out[1 << 22]\n//@ launch k<<<1 << 17, 32>>>(out, a, b)\n"
            "//@ arch sm_61\n");
    }

    void aTotalThatIsNotWithinATenthIsARange() {
        LaunchReport launch;
        launch.sites.emplace_back().tally.traffic.dramReadSectors = 123'456;
        launch.sampling = Sampling{.errors = {{"dram.read.sectors", 0.15}}};
        Report report;
        report.launches = {launch};
        // 15% is 18,518 sectors, so the range is rounded outward to thousands.
        const CountRange range = roughRangeOf(report, "dram.read.sectors").value();
        QCOMPARE(range.least, 104'000U);
        QCOMPARE(range.most, 142'000U);
        // An exact launch of the same size halves the share.
        report.launches.emplace_back(launch).sampling.reset();
        QVERIFY(!roughRangeOf(report, "dram.read.sectors"));
    }

    void aLaterLaunchInheritsTheEndOfASampledOne() {
        const Run run = runText(shapeText("handed_on", 0, "sm_61"), {.effort = kEffort});
        QVERIFY(run.report.launches[0].sampling.value().fractionRun < 1);
        // Each reads 200 blocks of 256 floats from both arrays.
        QCOMPARE(run.report.launches[1].counters().total().traffic.dramReadSectors, 0U);
        QCOMPARE(run.report.launches[2].counters().total().traffic.dramReadSectors,
                 2U * 200 * 256 * 4 / 32);
    }

    void aLaterLaunchInheritsTheEndOfLongBlocks() {
        // The product's three matrices fit in L2, and the first rounds reach only a part of them.
        const Run run = runText(shapeText("product", 0, "sm_61") +
                                    "//@ launch k<<<dim3(1, 19), dim3(16, 16)>>>(c, c, a)\n",
                                {.effort = kEffort});
        QVERIFY(run.report.launches[0].sampling.value().fractionRun < 1);
        QCOMPARE(run.report.launches[1].counters().total().traffic.dramReadSectors, 0U);
    }

    void boundsAreCheckedInBlocksThatNeverRan() {
        const Run run = runText("__global__ void k(float* a) { a[blockIdx.x * 256 + threadIdx.x + "
                                "(blockIdx.x == 777777 ? 1 << 28 : 0)] = 0; }\n"
                                "//@ buffer float a[1 << 28]\n//@ launch k<<<1 << 20, 256>>>(a)\n"
                                "//@ arch sm_61\n",
                                {.effort = kEffort});
        QVERIFY(run.report.sampled() && hasNote(run, codes::kCheckedOnSample));
        QVERIFY(
            complaintsOf(run).starts_with("1: warning: out of bounds: thread 0 of block 777777"));
    }

    void noEstimateDependsOnTheThreads() {
        for (const char* shape : {"stencil", "growing_loop", "gather"}) {
            const std::string text = shapeText(shape, 0, "sm_61");
            const Run alone = runText(text, {.threads = 1, .effort = kEffort});
            const Run together = runText(text, {.threads = 3, .effort = kEffort});
            QCOMPARE(alone.report.counters(), together.report.counters());
            QVERIFY(alone.report.launches[0].sampling.value().errors ==
                    together.report.launches[0].sampling.value().errors);
        }
    }
};

WARPSCOPE_TEST(SamplingTest)
#include "sampling_test.moc"
