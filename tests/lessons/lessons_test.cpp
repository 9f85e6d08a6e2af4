// Every figure that a lesson's note states, worked out by hand from the hardware's rules.

#include "model/explain/time_estimate.h"
#include "model/scenario/lessons.h"
#include "model/simulation/counts/counter_names.h"
#include "model/simulation/recording/launch_timeline.h"
#include "model/whatif/sweep.h"
#include "tests/support/test.h"
#include "tests/support/toolkit.h"

#include <set>

using namespace warpscope;

namespace {

struct Claim {
    const char* lesson;
    const char* toggles; ///< "arch=sm_20 PAD=1"
    const char* figures; ///< "l2.read.sectors=32". After "table:", of that array's accesses alone.
};

const std::vector<Claim> kClaims{
    // 32 warps make two loads of one line each.
    {"coalesced-add", "", "global.load.transactions=64 global.load.l1_hit_sectors=0"},
    {"coalesced-add", "N=1048576", "global.load.transactions=65536 global.load.l1_hit_sectors=0"},
    {"offset", "", "global.load.transactions=32"},
    {"offset", "arch=sm_13", "global.load.transactions=3"},
    {"offset", "arch=sm_20", "global.load.transactions=2"},
    {"offset", "arch=sm_50", "global.load.transactions=5"},
    {"offset", "arch=sm_120", "global.load.transactions=5 global.load.ideal_sectors=4"},
    {"offset", "arch=sm_90 offset=8", "global.load.transactions=4"},
    {"stride", "", "global.load.sectors=8 global.load.ideal_sectors=4"},
    {"stride", "stride=8", "global.load.sectors=32"},
    {"stride", "stride=32", "global.load.sectors=32"},
    {"stride", "arch=sm_20 stride=8", "global.load.transactions=8"},
    {"stride", "arch=sm_20 stride=32", "global.load.transactions=32"},
    // Four warps.
    {"structs", "", "global.load.sectors=48"},
    {"structs", "SOA=1", "global.load.sectors=16"},
    {"vector-loads", "", "global.load.requests=4 global.load.sectors=64 l2.read.sectors=16"},
    {"vector-loads", "VECTOR=1", "global.load.requests=1 global.load.sectors=16"},
    {"permutation", "", "global.load.transactions=1"},
    {"permutation", "lines=5", "global.load.transactions=5"},
    {"permutation", "lines=32", "global.load.transactions=32"},
    // 32 warps.
    {"rows-and-columns", "", "global.load.sectors=1024"},
    {"rows-and-columns", "X_IS_COLUMN=1", "global.load.sectors=128"},

    {"bank-conflicts", "", "shared.load.wavefronts=2"},
    {"bank-conflicts", "stride=3", "shared.load.wavefronts=1"},
    {"bank-conflicts", "stride=32", "shared.load.wavefronts=32"},
    {"bank-conflicts", "stride=33", "shared.load.wavefronts=1"},
    {"broadcast", "", "shared.load.wavefronts=1"},
    {"broadcast", "words=7", "shared.load.wavefronts=7"},
    // The row takes one wavefront, and the column the rest.
    {"padding", "", "shared.load.wavefronts=33 shared_bytes=4096"},
    {"padding", "PAD=1", "shared.load.wavefronts=2 shared_bytes=4224"},
    {"padding", "PAD=2", "shared.load.wavefronts=3"},
    {"swizzle", "", "shared.load.wavefronts=33"},
    {"swizzle", "SWIZZLE=1", "shared.load.wavefronts=2 shared_bytes=4096"},
    {"doubles", "", "shared.load.wavefronts=2"},
    {"doubles", "bank-mode=8", "shared.load.wavefronts=1"},
    {"float4-phases", "", "shared.load.wavefronts=4 shared.load.ideal_wavefronts=4"},
    {"float4-phases", "stride=2", "shared.load.wavefronts=8"},
    {"float4-phases", "stride=8", "shared.load.wavefronts=32"},
    {"missing-barrier", "", "warned=1"},
    {"missing-barrier", "BARRIER=1", "warned=0"},

    {"local-array", "", "local.load.transactions=33"},
    {"local-array", "indices=1", "local.load.transactions=2"},
    {"local-and-bank-mode", "", "local.load.transactions=2 shared.load.wavefronts=2"},
    {"local-and-bank-mode", "bank-mode=8", "local.load.transactions=2 shared.load.wavefronts=1"},
    // Two warps.
    {"local-or-shared", "", "local.load.transactions=32"},
    {"local-or-shared", "SHARED=1", "shared.load.wavefronts=2 shared_bytes=4096"},
    {"constant", "", "constant.load.transactions=32"},
    {"constant", "addresses=1", "constant.load.transactions=1"},

    {"ca-against-cg", "", "global.load.transactions=32 l2.read.sectors=128 dram.read.sectors=128"},
    {"ca-against-cg", "dlcm=cg",
     "global.load.transactions=32 l2.read.sectors=32 dram.read.sectors=32"},
    {"ca-against-cg", "arch=sm_60", "l2.read.sectors=32"},
    {"ca-against-cg", "arch=sm_60 dlcm=cg", "l2.read.sectors=32"},
    // The table is 128 sectors, read in each of four rounds.
    {"bypass", "", "table: global.load.sectors=512 global.load.l1_hit_sectors=0"},
    {"bypass", "STREAM=1", "table: global.load.l1_hit_sectors=384"},
    {"bypass", "STREAM=2", "table: global.load.l1_hit_sectors=384"},
    {"bypass", "STREAM=3", "table: global.load.l1_hit_sectors=384"},
    {"read-only-path", "", "l2.read.sectors=128"},
    {"read-only-path", "LDG=1", "l2.read.sectors=32"},
    // 16 sectors are read twice in each of two launches.
    {"between-launches", "",
     "global.load.l1_hit_sectors=32 l2.read.sectors=32 l2.read.hit_sectors=16 "
     "dram.read.sectors=16"},
    {"between-launches", "dlcm=cg",
     "global.load.l1_hit_sectors=0 l2.read.sectors=64 dram.read.sectors=16"},
    // Eight warps name a sector each, in two lines.
    {"shared-lines", "", "global.load.sectors=8 global.load.l1_hit_sectors=6"},
    {"shared-lines", "share=1", "global.load.l1_hit_sectors=0"},
    // 1024 sectors, four times.
    {"scheduler", "", "global.load.sectors=4096 global.load.l1_hit_sectors=0"},
    {"scheduler", "scheduler=greedy", "global.load.l1_hit_sectors=3072"},
    {"scheduler", "SHARED=1", "l2.read.sectors=1024"},
    {"scheduler", "SHARED=1 scheduler=greedy", "l2.read.sectors=1024"},
    {"working-set", "", "global.load.sectors=4096 global.load.l1_hit_sectors=0 blocks_per_sm=6"},
    {"working-set", "l1=48", "global.load.l1_hit_sectors=3072 blocks_per_sm=2"},
    // Four warps read back one line each.
    {"evicting-spills", "KB=0", "local.load.sectors=16 local.load.l1_hit_sectors=16"},
    {"evicting-spills", "", "local.load.l1_hit_sectors=0"},
    {"evicting-spills", "arch=sm_35", "local.load.l1_hit_sectors=16"},
    {"evicting-spills", "arch=sm_35 dlcm=ca", "local.load.l1_hit_sectors=0"},
    {"evicting-spills", "arch=sm_90", "local.load.l1_hit_sectors=0"},
    {"evicting-spills", "arch=sm_90 dlcm=cg", "local.load.l1_hit_sectors=16"},
    {"stores", "", "global.load.l1_hit_sectors=4 l2.write.sectors=4 dram.read.sectors=0"},
    {"stores", "arch=sm_20",
     "global.load.l1_hit_sectors=0 l2.read.hit_sectors=4 dram.read.sectors=0"},

    // 128 requests each way.
    {"transpose", "", "global.load.sectors=512 global.store.sectors=4096"},
    {"transpose", "STEP=2", "global.store.sectors=512 shared.load.wavefronts=4096"},
    {"transpose", "STEP=3",
     "global.store.sectors=512 shared.load.wavefronts=128 shared.store.wavefronts=128"},
    // Eight stores fill the array. Step 1 then takes 5 × 8 + 4 + 2 + 1 requests, and step 2 as many
    // wavefronts, in 4 + 2 + 6 × 1 requests.
    {"reduction", "", "shared.store.requests=55 shared.store.wavefronts=55"},
    {"reduction", "STEP=2", "shared.store.requests=20 shared.store.wavefronts=55"},
    {"reduction", "STEP=3", "shared.store.requests=20 shared.store.wavefronts=20"},
    // 32 warps make 32 × 2 loads, or 2 × 2.
    {"tiled-product", "", "global.load.requests=2048"},
    {"tiled-product", "TILED=1",
     "global.load.requests=128 shared.load.requests=2048 shared.load.wavefronts=2048"},
    // Eight warps name 4 + 6 × 5 sectors, and each of two blocks needs 17.
    {"stencil", "", "l2.read.sectors=272"},
    {"stencil", "SHARED=1", "l2.read.sectors=34"},
    {"stencil", "arch=sm_90", "l2.read.sectors=34"},
    // 2048 threads and 65,536 registers fit on an SM.
    {"spills", "", "blocks_per_sm=1 local.store.requests=0"},
    {"spills", "BLOCKS=2", "blocks_per_sm=2 spilled=1"},
    {"textures", "", "texture.load.sectors=16"},
    {"textures", "COLUMN=0", "texture.load.sectors=8"},
    {"asynchronous-copies", "", "global.load.sectors=32 l2.read.sectors=16"},
    {"asynchronous-copies", "ASYNC=1", "global.load.sectors=32 l2.read.sectors=32"},
    {"tma-swizzle", "", "bulk.load.sectors=128 shared.load.wavefronts=32"},
    {"tma-swizzle", "SWIZZLE=1", "bulk.load.sectors=128 shared.load.wavefronts=4"},
    // Each figure is for two blocks.
    {"clusters", "", "cluster.load.sectors=16 l2.read.sectors=0"},
    {"clusters", "hop=0", "shared.load.wavefronts=4"},
    {"clusters", "hop=0 stride=33", "shared.load.wavefronts=2"},
    {"clusters", "stride=33", "cluster.load.sectors=64"},
    {"histogram", "", "global.reduce.requests=32 global.reduce.sectors=256"},
    {"histogram", "USED=32", "global.reduce.sectors=128"},
    {"histogram", "PRIVATE=1", "shared.atomic.wavefronts=256 global.reduce.requests=1"},
    {"sparse-product", "", "value: global.load.requests=64 global.load.sectors=2048"},
    {"sparse-product", "LANES=8", "value: global.load.requests=64 global.load.sectors=256"},
    {"sparse-product", "LANES=16", "value: global.load.sectors=256"},
    {"sparse-product", "LANES=32", "column: global.load.sectors=256"},

    {"divergence", "", "global.load.requests=8"},
    {"divergence", "group=32", "global.load.requests=4"},
    {"occupancy", "", "blocks_per_sm=2"},
    {"occupancy", "KB=16", "blocks_per_sm=4"},
    {"occupancy", "KB=0 THREADS=32", "blocks_per_sm=16"},
    // 20 SMs, and 8 steps of a line each.
    {"latency-hiding", "", "global.load.requests=640 dram.read.sectors=2560 bound_by_dram=0"},
    {"latency-hiding", "WARPS=64", "bound_by_dram=1"},
    {"latency-hiding", "WARPS=16 LOADS=4", "bound_by_dram=1"},
    {"dram-bursts", "", "dram.read.sectors=2048"},
    {"dram-bursts", "stride=1", "dram.read.sectors=128"},
    {"roofline", "", "flops=1310720 global.load.requested_bytes=655360 bound_by_dram=1"},
    {"roofline", "turns=512", "bound_by_dram=0"},
    // A wave is 2,000 dependent multiply-adds of 4 cycles, and a load.
    {"waves", "", "blocks_per_sm=1 tens_of_kilocycles=2"},
    {"waves", "BLOCKS=40", "tens_of_kilocycles=1"},
    {"waves", "BLOCKS=80", "tens_of_kilocycles=2"},
};

/// How many times the cycles grow from one setting to another.
struct TimeClaim {
    const char* lesson;
    const char* before;
    const char* after;
    double least;
    double most;
};

const std::vector<TimeClaim> kTimeClaims{
    // Eight or four times the bytes, while the waits overlap. Once DRAM is full, the bytes decide.
    {"latency-hiding", "", "WARPS=32", 1, 2},
    {"latency-hiding", "", "LOADS=4", 1, 1.5},
    {"latency-hiding", "WARPS=64 LOADS=2", "WARPS=64 LOADS=4", 1.8, 2.2},
    // The ridge is at 8,141 GFLOP/s over 320 GB/s, which is 25 FLOP a byte, or 51 turns.
    {"roofline", "", "turns=8", 0.95, 1.05},
    {"roofline", "", "turns=32", 0.95, 1.25},
    {"roofline", "turns=256", "turns=512", 1.8, 2.2},
    {"waves", "BLOCKS=40", "", 1.9, 2.1},
    {"waves", "", "BLOCKS=80", 0.95, 1.05},
};

Run runLesson(const Lesson& lesson, const QString& toggles, const RunOptions& options = {}) {
    std::vector<SweepAxis> axes;
    std::vector<std::string> values;
    for (const QString& toggle : toggles.split(' ', Qt::SkipEmptyParts)) {
        axes.push_back(parseAxis(toggle.toStdString()));
        values.push_back(axes.back().values.front());
    }
    return simulate(scenarioAt(test::withToolkit(lesson.scenario()), axes, values), options);
}

bool hasWarnings(const Run& run) {
    return std::any_of(run.diagnostics.begin(), run.diagnostics.end(),
                       [](const Diagnostic& one) { return one.severity == Severity::Warning; });
}

std::map<std::string, std::uint64_t> figuresOf(const Run& run, const std::string& array) {
    Counters counters;
    for (const LaunchReport& launch : run.report.launches) {
        for (const auto& [site, tally] : launch.sites) {
            if (array.empty() || run.report.arrays[site.array].name == array)
                counters.of(site.space, site.op) += tally;
        }
    }
    std::map<std::string, std::uint64_t> figures = namedCounters(counters);
    figures["spilled"] = figures["local.store.requests"] > 0 ? 1 : 0;
    figures["warned"] = hasWarnings(run);
    figures["shared_bytes"] = summaryOf(run).sharedBytes;
    figures["blocks_per_sm"] = run.report.launches.front().occupancy.blocksPerSm;
    figures["flops"] = run.report.launches.front().flops;
    figures["bound_by_dram"] = estimateTime(run.machine, run.report).bottleneck == Unit::Dram;
    figures["tens_of_kilocycles"] = std::llround(run.report.launches.front().time.cycles / 1e4);
    return figures;
}

} // namespace

class LessonsTest : public QObject {
    Q_OBJECT

private slots:
    void claimsHold_data() {
        QTest::addColumn<int>("index");
        for (int index = 0; index < static_cast<int>(kClaims.size()); ++index)
            QTest::addRow("%s %s", kClaims[index].lesson, kClaims[index].toggles) << index;
    }

    void claimsHold() {
        QFETCH(const int, index);
        const Claim& claim = kClaims[index];
        const Lesson* lesson = findLesson(claim.lesson);
        QVERIFY(lesson != nullptr);
        const Run run = runLesson(*lesson, claim.toggles);
        QVERIFY2(!run.failed(),
                 run.diagnostics.empty() ? "" : run.diagnostics.back().message.c_str());

        QStringList expected = QString(claim.figures).split(' ');
        const QString array = expected.front().endsWith(':') ? expected.takeFirst().chopped(1) : "";
        std::map<std::string, std::uint64_t> figures = figuresOf(run, array.toStdString());
        QStringList actual;
        for (const QString& figure : expected) {
            const QString name = figure.section('=', 0, 0);
            actual << QString("%1=%2").arg(name).arg(figures[name.toStdString()]);
        }
        QCOMPARE(actual.join(' '), expected.join(' '));
    }

    void timesChangeAsTheNotesSay() {
        for (const TimeClaim& claim : kTimeClaims) {
            const auto cycles = [lesson = claim.lesson](const char* toggles) -> double {
                return runLesson(*findLesson(lesson), toggles).report.launches.at(0).time.cycles;
            };
            const double growth = cycles(claim.after) / cycles(claim.before);
            QVERIFY2(claim.least <= growth && growth <= claim.most,
                     qPrintable(QString("%1, from '%2' to '%3': %4")
                                    .arg(claim.lesson, claim.before, claim.after)
                                    .arg(growth)));
        }
    }

    void fromAStrideOf256EveryBurstOpensARow() {
        const auto rowsOpened = [](const char* toggles) -> std::int64_t {
            RunOptions options;
            options.record = true;
            const Run run = runLesson(*findLesson("dram-bursts"), toggles, options);
            const auto& timeline = run.report.launches.at(0).time.timeline;
            return timeline ? std::ranges::count(timeline->bursts, true,
                                                 &LaunchTimeline::Burst::opensRow)
                            : 0;
        };
        // 1,024 lanes, and rows of 1 KB.
        QCOMPARE(rowsOpened("stride=128"), 512);
        QCOMPARE(rowsOpened("stride=256"), 1024);
    }

    void everyLessonIsCompleteAndChecked() {
        QVERIFY(lessons().size() >= 20);
        for (const Lesson& lesson : lessons()) {
            const char* name = lesson.fileName.c_str();
            QVERIFY2(!lesson.chapter.empty() && !lesson.title.empty() && !lesson.note.empty(),
                     name);
            QVERIFY2(lesson.question.ends_with('?'), name);
            const auto claims =
                std::count_if(kClaims.begin(), kClaims.end(), [&](const Claim& claim) {
                    return findLesson(claim.lesson) == &lesson;
                });
            QVERIFY2(claims >= 2, name); // As it opens, and after its toggle.
            QVERIFY2(hasWarnings(runLesson(lesson, "")) ==
                         (&lesson == findLesson("missing-barrier")),
                     name);
        }
    }

    void everyLessonRunsOnEveryGpuOrSaysWhyNot() {
        // Compute capability 1.x has blocks of at most 512 threads and 16 KB.
        const std::set<std::string> tooNewForTesla{"07-rows-and-columns.cu", "24-scheduler.cu",
                                                   "35-occupancy.cu", "39-waves.cu"};
        for (const Lesson& lesson : lessons()) {
            Sweep sweep = planSweep(lesson.scenario(), {everyGpu()});
            runSweep(sweep, lesson.scenario(), {});
            for (const SweepPoint& point : sweep.points) {
                const bool excused = findGpu(point.values.front())->computeCapability < 20 &&
                                     tooNewForTesla.contains(lesson.fileName) &&
                                     !point.failure().empty();
                // Without a toolkit, it has the compiler's output for its own GPU only.
                const bool compiled = isNvidias(readPreamble(lesson.scenario())
                                                    .settings.compiler.value_or(Compiler::Auto)) &&
                                      point.values.front() != "sm_90";
                QVERIFY2(point.summary || excused || (compiled && !point.failure().empty()),
                         (lesson.fileName + " on " + sweep.labelOf(point) + ": " + point.failure())
                             .c_str());
            }
        }
    }
};

WARPSCOPE_TEST(LessonsTest)
#include "lessons_test.moc"
