#include "app/platform/disk_files.h"
#include "app/platform/open_input.h"
#include "app/platform/trace_file.h"
#include "model/simulation/counts/counter_names.h"
#include "model/simulation/trace_directives.h"
#include "model/trace/warp_queue.h"
#include "tests/trace/trace_fixture.h"

#include <fmt/format.h>

#include <random>

using namespace warpscope;
using namespace warpscope::test;

namespace {

QString arraysOf(const Run& run) {
    QStringList arrays;
    for (const ArrayInfo& array : run.report.arrays)
        arrays << QString::fromStdString(
            fmt::format("{}@{:x}+{}", array.name, array.base, array.bytes));
    return arrays.join(' ');
}

/// Small address ranges, so that warps hit and evict each other's lines.
std::string randomGroupedTrace(std::mt19937& random) {
    const std::vector<const char*> opcodes{"LDG.E",
                                           "LDG.E.128.CONSTANT",
                                           "LDG.E.U8.STRONG.GPU",
                                           "STG.E.64",
                                           "LDG.E.EF",
                                           "ATOMG.E.ADD",
                                           "RED.E.ADD",
                                           "LDL",
                                           "STL.64",
                                           "LDS.64",
                                           "STS",
                                           "ATOMS.ADD",
                                           "ATOMS.CAS",
                                           "LDSM.16.M88.2",
                                           "LDC"};
    std::string text;
    for (std::uint32_t launches = 1 + random() % 3; launches > 0; --launches) {
        const int blocks = 1 + static_cast<int>(random() % 40);
        text += accelSimHeader(fmt::format("{},1,1", blocks));
        for (int block = 0; block < blocks; ++block) {
            std::vector<std::string> warps(2);
            for (int line = 0; line < 12; ++line) {
                const std::size_t opcode = random() % opcodes.size();
                const auto mask = static_cast<LaneMask>(random() % 2 == 0 ? kAllLanes : random());
                const auto base = 16 * (random() % 512);
                warps[line % 2] += fmt::format("{:04x} {:08x} 0 {} 0 4 1 {:#x} {} \n", 16 * opcode,
                                               mask, opcodes[opcode], base, 16 * (random() % 10));
            }
            text += groupedBlock(warps, block);
        }
    }
    return text;
}

std::string randomSettings(std::mt19937& random) {
    const auto pick = [&](std::initializer_list<const char*> choices) {
        return choices.begin()[random() % choices.size()];
    };
    std::string text = "//@ arch " + builtInGpus()[random() % builtInGpus().size()]->arch + "\n";
    text += pick({"", "//@ dlcm ca\n", "//@ dlcm cg\n"});
    text += pick({"", "//@ bank-mode 8\n", "//@ l1 48\n"});
    return text + pick({"", "//@ scheduler greedy\n", "//@ scheduler random\n"});
}

void checkRoundTrip(const Scenario& scenario) {
    const ScratchFolder folder;
    const Run original = simulate(scenario, {.exact = true});
    QVERIFY2(!original.failed(), qPrintable(messagesOf(original)));
    QVERIFY(!exportTrace(scenario, folder.path() / "run.csv").failed());
    const Run replayed = runFile(folder.path() / "run.csv");
    QVERIFY2(!replayed.failed(), qPrintable(messagesOf(replayed)));
    QVERIFY2(replayed.report.counters() == original.report.counters(), scenario.text.c_str());
    QCOMPARE(replayed.machine.gpu, original.machine.gpu);
    QCOMPARE(replayed.report.launches.size(), original.report.launches.size());
    QVERIFY(replayed.report.launches.back().shape.grid ==
            original.report.launches.back().shape.grid);
}

std::string longGroupedTrace() {
    std::string warp;
    for (int line = 0; line < 600; ++line)
        warp += fmt::format("0010 ffffffff 1 R2 LDG.E 1 R2 4 1 {:#x} 4 \n",
                            0x7f0000000000 + 128 * line);
    std::string text = accelSimHeader("100,1,1");
    for (int block = 0; block < 100; ++block)
        text += groupedBlock({warp, warp}, block);
    return text;
}

} // namespace

class ReplayTest : public QObject {
    Q_OBJECT

private slots:
    void aListOfAddressesIsConsecutiveLanes() {
        // 32 lanes 12 bytes apart span 384 aligned bytes.
        CounterMap counters = countersOf(runBytes(sampleTrace("addresses.txt") + "8\n"));
        QCOMPARE(counters["global.load.requests"], 3U);
        QCOMPARE(counters["global.load.sectors"], 12 + 12 + 1U);
    }

    void onlyTheLaneColumnsAreRequired() {
        const Run run =
            runBytes(laneColumns() + "\n" + laneCells(0, 4) + "\n" + laneCells(0, 4, 8) + "\n");
        QCOMPARE(messagesOf(run), "");
        QCOMPARE(run.report.launches.at(0).sites.size(), 1U);
        QCOMPARE(countersOf(run)["global.load.sectors"], 5U);
        QCOMPARE(countersOf(run)["global.load.l1_hit_sectors"], 1U);
    }

    void blocksShareAnL1OnlyOnOneSmAndInOneLaunch() {
        const auto hitsOf = [](const char* first, const char* second) {
            return countersOf(runBytes(fmt::format("launch,sm,block,{0}\n{1},{3}\n{2},{3}\n",
                                                   laneColumns(), first, second,
                                                   laneCells(0, 4))))["global.load.l1_hit_sectors"];
        };
        QCOMPARE(hitsOf("0,,0", "0,,1"), 0U);
        QCOMPARE(hitsOf("0,,0", "0,,132"), 4U);
        QCOMPARE(hitsOf("0,5,0", "0,5,1"), 4U);
        QCOMPARE(hitsOf("0,5,0", "1,5,0"), 0U);
    }

    void theProbeFilesLoadAsTheyAre() {
        for (const std::string space : {"global", "local", "shared", "shared_atomics"}) {
            const auto path = projectPath("tests/data/probes") / (space + ".csv");
            const Run run = runFile(path);
            QCOMPARE(messagesOf(run), "");
            const auto rows =
                QByteArray::fromStdString(readFile(path)).trimmed().split('\n').mid(1);
            const std::vector<SiteReport>& sites = run.report.launches.at(0).sites;
            QCOMPARE(std::ssize(sites), rows.size());
            for (qsizetype row = 0; row < rows.size(); ++row) {
                const QByteArrayList cells = rows[row].trimmed().split(',');
                const Demand& demand = sites[row].tally.demand;
                QCOMPARE(sites[row].site.text, cells.first().toStdString());
                QCOMPARE(space.starts_with("shared") ? demand.transactions : demand.sectors,
                         cells.last().toULongLong());
            }
        }
    }

    void aCompareAndSwapConflictsOnceForTwoWavefronts() {
        const auto path = projectPath("tests/data/probes/shared_atomics.csv");
        double conflicts = 0;
        for (const auto& row : QByteArray::fromStdString(readFile(path)).trimmed().split('\n'))
            conflicts += row.split(',').rbegin()[1].toDouble();
        const Run run = runFile(path);
        QCOMPARE(profilerMetrics(run.machine, run.report)
                     .at("l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_atom.sum"),
                 conflicts);
    }

    void randomRunsSurviveTheNativeFormat() {
        for (int seed = 0; seed < 60 && !QTest::currentTestFailed(); ++seed) {
            std::mt19937 random(seed);
            const ScratchFolder folder;
            Scenario scenario = openInput(folder.write("t", randomGroupedTrace(random))).scenario;
            scenario.text += fmt::format("// seed {}\n{}", seed, randomSettings(random));
            checkRoundTrip(scenario);
        }
    }

    void kernelsSurviveTheNativeFormat() {
        for (const char* name :
             {"15-local-array.cu", "18-constant.cu", "21-read-only-path.cu",
              "22-between-launches.cu", "26-evicting-spills.cu", "32-histogram.cu"})
            checkRoundTrip(openInput(projectPath("samples") / name).scenario);
    }

    void writtenSitesStayTextAndStayApart() {
        const ScratchFolder folder;
        const std::string row = "\"=f(a,\"\"b\"\")\"," + laneCells(0, 4) + "\n";
        const Scenario formula =
            openInput(folder.write("t", "site," + laneColumns() + "\n" + row)).scenario;
        const std::filesystem::path path = folder.path() / "run.csv";
        exportTrace(formula, path);
        QVERIFY(readFile(path).find(",\"'=f(a,") != std::string::npos);
        QCOMPARE(runFile(path).report.launches.at(0).sites.at(0).site.text, "=f(a,\"b\")");
        exportTrace({"a[i]; a[i];"}, path);
        QCOMPARE(runFile(path).report.launches.at(0).sites.size(), 2U);
    }

    void aTraceFromAUsersGpuAsksForItsFile() {
        const ScratchFolder folder;
        const auto gpu =
            folder.write("gpu.json", readFile(projectPath("resources/gpus/sm_35.json")));
        const std::string arch = "//@ arch " + utf8Of(gpu) + "\n";
        const Run original =
            exportTrace({arch + "LocalArray[i]", "s.cu", folder.path(), {}, diskFiles()},
                        folder.path() / "run.csv");
        QVERIFY(
            messagesOf(runFile(folder.path() / "run.csv")).contains("give its file with --arch"));
        QCOMPARE(countersOf(runFile(folder.path() / "run.csv", arch)), countersOf(original));
    }

    void aFailedRunWritesNoTrace() {
        const ScratchFolder folder;
        QVERIFY(exportTrace({"a[i"}, folder.path() / "run.csv").failed());
        QVERIFY(std::filesystem::is_empty(folder.path()));
    }

    void arraysAreInferredFromRanges() {
        QCOMPARE(arraysOf(runBytes(sampleTrace("saxpy.trace"))),
                 "array1@7f4c80000000+400 array2@7f4c80000200+400");
        const Run particles = runBytes(sampleTrace("particles_mem_trace.txt"));
        QCOMPARE(arraysOf(particles), "array1@7f4c80000000+1516 array2@7f4c80100000+256");
        // mem_trace has no PCs, so only the array tells its two loads apart.
        QCOMPARE(particles.report.launches.at(0).sites.size(), 3U);
        QCOMPARE(particles.report.launches[0].sites[1].site.array, 1);
    }

    void arraysCanBeNamedAndShaped() {
        const Run run = runFile(projectPath("samples/traces/transpose.cu"));
        QCOMPARE(messagesOf(run), "");
        QCOMPARE(arraysOf(run), "in@7f4c80000000+16384 out@7f4c80004000+16384 tile@0+4096");
        QCOMPARE(run.report.arrays[2].extents, std::vector<std::uint64_t>({32, 32}));

        const std::string saxpy = sampleTrace("saxpy.trace");
        const std::string named =
            withTraceArrayName("//@ cache array1 cg\n",
                               runBytes(saxpy, "//@ cache array1 cg\n").report.arrays[0], "x");
        const Run renamed = runBytes(saxpy, named);
        QCOMPARE(arraysOf(renamed), "x@7f4c80000000+400 array2@7f4c80000200+400");
        QCOMPARE(renamed.report.launches[0].sites[0].site.cacheOp, CacheOp::Cg);
        QCOMPARE(renamed.report.launches[0].sites[1].site.cacheOp, CacheOp::Default);
    }

    void mistakesInDirectivesAreNamed() {
        const std::vector<std::pair<const char*, const char*>> mistakes{
            {"//@ array weights\n", "address comes first"},
            {"//@ array 0x10 w[4]\n", "needs a type"},
            {"//@ array 0x10 float w[4\n", "in brackets"},
            {"//@ array 0x10 float w[4]\n//@ array 0x14 v\n", "addresses of w"},
            {"//@ array 0x10 w\n", "no request reaches"},
            {"//@ cache w cg\n", "no array 'w'"},
            {"//@ grid 4\n", "no effect"}};
        for (const auto& [directives, cause] : mistakes)
            QVERIFY2(messagesOf(runBytes(sampleTrace("saxpy.trace"), directives)).contains(cause),
                     cause);
    }

    void aScenarioReadsNoTraceOutsideItsFolder() {
        const ScratchFolder folder;
        const std::filesystem::path outside = folder.write("t", sampleTrace("saxpy.trace"));
        std::filesystem::create_directory(folder.path() / "inner");
        Scenario scenario{"//@ trace ../t\n", "s.cu", folder.path() / "inner", {}, diskFiles()};
        QVERIFY(messagesOf(simulate(scenario)).contains("outside"));
        scenario.overrides.includeFolders = {outside.parent_path()};
        QVERIFY(!simulate(scenario).failed());
    }

    void aLongTraceIsPreviewedReportsProgressAndStops() {
        const std::string trace = longGroupedTrace();
        std::shared_ptr<const Run> preview;
        std::vector<double> progress;
        RunOptions options{.record = true};
        options.onPreview = [&](std::shared_ptr<const Run> run) { preview = std::move(run); };
        options.control.onProgress = [&](double fraction) { progress.push_back(fraction); };
        const Run run = runBytes(trace, {}, options);
        QCOMPARE(requestsOf(run), 100 * 2 * 600U);
        QVERIFY(preview && preview->preview && preview->diagnostics.empty());
        QCOMPARE(preview->recording->request(0).addresses, run.recording->request(0).addresses);
        QVERIFY(progress.size() > 10 && std::is_sorted(progress.begin(), progress.end()));

        std::stop_source stop;
        options.control = {stop.get_token(), [&](double) { stop.request_stop(); }};
        QVERIFY_THROWS_EXCEPTION(Cancelled, runBytes(trace, {}, options));
    }

    void requestsComeBackFromDiskUnchanged() {
        const auto files = diskFiles();
        PageStore pages(files.get(), PageStore::kPageBytes);
        WarpQueue queue(pages);
        std::mt19937_64 random(1);
        for (int block = 0; block < 2; ++block) {
            std::vector<Request> pushed(500);
            for (Request& request : pushed) {
                request.mask = static_cast<LaneMask>(random()) | 4;
                const std::uint64_t spread = random() % 64;
                forEachLane(request.mask,
                            [&](int lane) { request.addresses[lane] = random() >> spread; });
                queue.push(request);
                queue.pushBarrier();
            }
            Request popped;
            for (const Request& request : pushed) {
                popped = {};
                QCOMPARE(queue.pop(popped), WarpEvent::Request);
                QCOMPARE(popped.addresses, request.addresses);
                QCOMPARE(queue.pop(popped), WarpEvent::Barrier);
            }
            QCOMPARE(queue.pop(popped), WarpEvent::Finished);
        }
    }
};

WARPSCOPE_TEST(ReplayTest)
#include "replay_test.moc"
