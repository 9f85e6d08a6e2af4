// The clock's rules, each on a kernel small enough to work out by hand. scripts/accuracy holds its
// times to those of real GPUs.

#include "app/platform/open_input.h"
#include "model/simulation/recording/launch_timeline.h"
#include "model/simulation/simulate.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test.h"

#include <fmt/format.h>

using namespace warpscope;

namespace {

Run clockedRun(const std::string& body, const std::string& shape = "1, 32",
               const std::string& more = "", const RunOptions& options = {}) {
    Run run =
        simulate({"__global__ void k(int* a, int* b, float* c) {\n"
                  "int t = threadIdx.x, i = blockIdx.x * blockDim.x + t, s = 0; float x = t;\n" +
                  body +
                  "\nif (s == 77 || x == 0.5f) c[t] = x + s; }\n//@ compiler builtin\n"
                  "//@ buffer int a[1 << 26] = 0 * i\n//@ buffer int b[1 << 26] = 0 * i\n"
                  "//@ buffer float c[1024]\n//@ launch k<<<" +
                  shape + ">>>(a, b, c)\n" + more},
                 options);
    if (run.failed())
        throw std::runtime_error(run.diagnostics.back().message);
    return run;
}

LaunchTime clockedTime(const std::string& body, const std::string& shape = "1, 32",
                       const std::string& more = "") {
    return clockedRun(body, shape, more).report.launches.at(0).time;
}

/// What one more turn of a loop adds.
double cyclesPerTurn(const std::string& turn, const std::string& shape = "1, 32",
                     const std::string& more = "") {
    const auto cycles = [&](int turns) {
        return clockedTime(
                   fmt::format(
                       "__shared__ int tile[1024]; tile[t] = 0; __syncwarp(); for (int n = 0; n "
                       "< {}; ++n) {{ {} }}",
                       turns, turn),
                   shape, more)
            .cycles;
    };
    return (cycles(640) - cycles(128)) / 512;
}

double stallOf(const Stalls& stalls, Stall stall) {
    return stalls[static_cast<int>(stall)];
}

} // namespace

#define COMPARE_WITHIN(actual, expected, share)                                                    \
    do {                                                                                           \
        const double value = (actual);                                                             \
        QVERIFY2(std::abs(value / (expected)-1) <= (share), qPrintable(QString::number(value)));   \
    } while (false)

class ClockTest : public QObject {
    Q_OBJECT

private slots:
    /// On the H200, a second store adds at most 16% up to six lines, and doubles the time at eight.
    void storesToTheFieldsOfASmallStructTravelTogether() {
        const auto secondStoreCosts = [](int words) {
            const auto cycles = [&](const char* second) {
                return clockedTime(fmt::format("for (int n = 0; n < 32; ++n) {{ int* p = a + (i + "
                                               "n % 2 * 33792) * {}; p[0] = n; {} }}",
                                               words, second),
                                   "132, 256")
                    .cycles;
            };
            return cycles("p[1] = n;") / cycles("");
        };
        COMPARE_WITHIN(secondStoreCosts(4), 1.11, 0.15);
        COMPARE_WITHIN(secondStoreCosts(8), 2.1, 0.15);
    }

    /// On the H200, four loads take 4.02 cycles of an SM, and 8.11 beside four without lanes.
    void anAccessWithoutLanesTakesItsTurn() {
        COMPARE_WITHIN(
            cyclesPerTurn("volatile int* p = tile; s += p[t] + p[t ^ 1] + p[t ^ 2] + p[t ^ 3];"
                          "if (t > 2000) s += p[t ^ 4] + p[t ^ 5] + p[t ^ 6] + p[t ^ 7];",
                          "1, 1024") /
                32,
            8.11, 0.1);
    }

    /// On the H200, straight code reads 2 KB of constants as quickly as 256 bytes.
    void constantsAtFixedAddressesAreNotWaitedFor() {
        const Run run = simulate({"__constant__ float table[512];\n__global__ void k(float* c) { "
                                  "float x = threadIdx.x, s = 0; for (int n = 0; n < 512; ++n) s = "
                                  "s * x + table[n]; c[threadIdx.x] = s; }\n"
                                  "//@ compiler builtin\n//@ grid 1\n//@ block 1024\n"});
        QCOMPARE(stallOf(run.report.launches.at(0).time.stalls, Stall::ImcMiss), 0);
    }

    /// The H100 takes 17.3 µs, since all its SMs wait for the same cold lines.
    void anSmWithFewerBlocksDoesNotWarmL2ForTheOthers() {
        const Run run = simulate({"__global__ void k(float* c, float* a, float* b, int n) {\n"
                                  "int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + "
                                  "threadIdx.y; float s = 0;\n"
                                  "for (int k = 0; k < n; ++k) s += a[y * n + k] * b[k * n + x];\n"
                                  "c[y * n + x] = s; }\n//@ compiler builtin\n"
                                  "//@ buffer float a[65536]\n//@ buffer float b[65536]\n"
                                  "//@ buffer float c[65536]\n"
                                  "//@ launch k<<<dim3(8, 32), dim3(32, 8)>>>(c, a, b, 256)\n"});
        COMPARE_WITHIN(run.report.launches.at(0).time.cycles, (17.3 - 2.2) * 1980, 0.15);
    }

    /// The latencies of gpu-benches, mt4g and Wong et al., which include their loops' own few
    /// cycles.
    void aChaseTakesThePublishedLatency_data() {
        QTest::addColumn<double>("l2");
        QTest::addColumn<double>("dram");
        for (const char* arch : {"sm_13", "sm_20", "sm_35", "sm_52", "sm_60", "sm_70", "sm_75",
                                 "sm_80", "sm_86", "sm_90"})
            QTest::newRow(arch) << 1.0 * findGpu(arch)->l2LatencyCycles
                                << 1.0 * findGpu(arch)->dramLatencyCycles;
    }

    void aChaseTakesThePublishedLatency() {
        QFETCH(const double, l2);
        QFETCH(const double, dram);
        const std::string settings =
            fmt::format("//@ arch {}\n//@ dlcm cg\n", QTest::currentDataTag());
        COMPARE_WITHIN(cyclesPerTurn("s = a[s + 4096 * n];", "1, 1", settings), dram, 0.2);
        if (l2 > 0)
            COMPARE_WITHIN(cyclesPerTurn("s = a[s];", "1, 1", settings), l2, 0.2);
    }

    /// STREAM and the CUDA samples' bandwidth test reach 70 to 95% of the peak on all of these.
    void aCopyReachesMostOfThePeakBandwidth() {
        for (const char* arch :
             {"sm_20", "sm_35", "sm_52", "sm_60", "sm_70", "sm_75", "sm_80", "sm_86", "sm_90"}) {
            const Run run = clockedRun("((int4*)b)[i] = ((int4*)a)[i];", "32768, 256",
                                       fmt::format("//@ arch {}\n", arch), {.exact = true});
            const Gpu& gpu = *run.machine.gpu;
            const Traffic traffic = run.report.counters().total().traffic;
            const double bytesPerCycle =
                static_cast<double>(traffic.dramReadSectors + traffic.dramWriteSectors) *
                kSectorBytes / run.report.launches[0].time.cycles;
            COMPARE_WITHIN(bytesPerCycle * gpu.clockMhz / (1e3 * gpu.dramGbPerSecond), 0.825, 0.15);
        }
    }

    void onlyIndependentLoadsOverlap() {
        const auto waits = [](const std::string& body) {
            return std::lround(clockedTime(body, "1, 32", "//@ arch toy\n").cycles / 500);
        };
        QCOMPARE(waits("s = a[t] + b[t];"), 1);
        QCOMPARE(waits("s = a[b[t] + t];"), 2);
        // The store might change what the second load reads.
        QCOMPARE(waits("c[t] = a[t]; s = b[t];"), 2);
        QCOMPARE(waits("for (int n = 0; n < 4; ++n) s += a[n * 32 + t];"), 1);
        QCOMPARE(waits("for (int n = 0; n < 4; ++n) s += a[n * 32 + t + s];"), 4);
        QCOMPARE(waits("\n#pragma unroll 1\nfor (int n = 0; n < 4; ++n) s += a[n * 32 + t];"), 4);
    }

    /// As the machine code of CUDA 13 has them.
    void loadsOverlapAcrossGuardsAndSixteenTurns() {
        const auto waits = [](const std::string& body) {
            return std::lround(clockedTime(body, "1, 32", "//@ arch toy\n").cycles / 500);
        };
        QCOMPARE(waits("__shared__ int u[32], v[32]; if (t < 20) u[t] = a[t]; else u[t] = 0;"
                       "v[t] = t > 3 ? b[t] : 0; __syncwarp(); s = u[t ^ 1] + v[t ^ 1];"),
                 1);
        QCOMPARE(waits("for (int n = t; n < 32 * 32; n += 32) s += a[n];"), 2);
        // The compiler does not know this stride.
        QCOMPARE(waits("for (int n = t; n < 4 * 32; n += blockDim.x) s += a[n];"), 4);
    }

    /// A scheduler takes a warp's special function every 8 cycles and its integer instruction every
    /// 2, and has 8 of these warps.
    void arithmeticCostsWhatTheAssemblerLeavesOfIt() {
        const auto perWarp = [](const std::string& turn) {
            return cyclesPerTurn(turn, "1, 1024") / 8;
        };
        COMPARE_WITHIN(perWarp("x = __sinf(x);"), 8, 0.15);
        QVERIFY(perWarp("x = sinf(x);") > 20);
        // A rotation, and logic on three values.
        COMPARE_WITHIN(perWarp("s = ((s << 7 | (unsigned)s >> 25) ^ t) & i;"), 2 * 2, 0.15);
        // Only a multiply-add stays in the loop.
        QVERIFY(perWarp("x = x * x + expf(t) / (i + 1.0f);") < 2);
    }

    /// The assembler reads four words of a tile's row at once, in two wavefronts.
    void tilesPayWhetherOrNotLoadsAreMerged() {
        const auto cycles = [](const char* body, const char* compiler) {
            return simulate({fmt::format(
                                "__global__ void k(float* a, float* b, float* c, int n) {{\n"
                                "int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, "
                                "column = blockIdx.x * 16 + x; float sum = 0;\n{}\n"
                                "c[row * n + column] = sum; }}\n//@ compiler {}\n"
                                "//@ buffer float a[512 * 512]\n//@ buffer float b[512 * 512]\n"
                                "//@ buffer float c[512 * 512]\n"
                                "//@ launch k<<<dim3(32, 32), dim3(16, 16)>>>(a, b, c, 512)\n",
                                body, compiler)})
                .report.launches.at(0)
                .time.cycles;
        };
        const char* naive =
            "for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];";
        const char* tiled =
            "__shared__ float u[16][16], v[16][16]; for (int m = 0; m < n; m += 16) {"
            "u[y][x] = a[row * n + m + x]; v[y][x] = b[(m + y) * n + column]; __syncthreads();"
            "for (int k = 0; k < 16; ++k) sum += u[y][k] * v[k][x]; __syncthreads(); }";
        const double asWritten = cycles(tiled, "builtin");
        COMPARE_WITHIN(asWritten, cycles(tiled, "optimised"), 0.05);
        QVERIFY(asWritten < 0.9 * cycles(naive, "builtin"));
    }

    /// Measured on the H200: 72 cycles more for each line, once a warp goes through more than four.
    void aSchedulerKeepsFourLinesOfConstants() {
        const auto cycles = [](int lines) {
            return simulate(
                       {fmt::format("__constant__ float table[4096];\n__global__ void k(float* c, "
                                    "int turns) {{ "
                                    "float x = threadIdx.x; for (int n = 0; n < turns; ++n) x += "
                                    "table[n % {}u * 16]; c[threadIdx.x] = x; }}\n"
                                    "//@ compiler builtin\n//@ buffer float c[32]\n"
                                    "//@ launch k<<<1, 32>>>(c, 1024)\n",
                                    lines)})
                .report.launches.at(0)
                .time.cycles;
        };
        COMPARE_WITHIN((cycles(8) - cycles(4)) / 1024, 72, 0.15);
    }

    /// Measured on the H100: 5.4 words a cycle within 4 KB, 16.7 within 16 KB and 34 within 64 KB.
    void atomicsOnAFewKilobytesReachOnlySomeSlices() {
        for (const auto& [words, rate] : {std::pair(1024, 5.4), {4096, 16.7}, {16384, 34.2}}) {
            const std::string body = fmt::format("atomicAdd(a + i * 40504u % {}, t);", words);
            COMPARE_WITHIN(8192 * 256 / clockedTime(body, "8192, 256").cycles, rate, 0.25);
        }
    }

    /// As on the H200: 4 cycles a dependent multiply-add, and a warp a cycle for each of 4
    /// schedulers.
    void arithmeticHasItsLatencyAndItsRate() {
        const std::string eight =
            "x = fmaf(x, x, x); x = fmaf(x, x, x); x = fmaf(x, x, x); x = fmaf(x, x, x);"
            "x = fmaf(x, x, x); x = fmaf(x, x, x); x = fmaf(x, x, x); x = fmaf(x, x, x);";
        COMPARE_WITHIN(cyclesPerTurn(eight), 8 * 4, 0.06);
        // The last warps of a scheduler are too few to fill it.
        COMPARE_WITHIN(cyclesPerTurn(eight, "1, 1024"), 8 * 32 / 4.0, 0.1);
    }

    /// A GeForce RTX 3090 has 2 lanes for doubles in an SM, and an A100 has 32.
    void doublesGoAtTheRateOfTheirLanes() {
        const auto perWarp = [](const char* arch) {
            const auto cycles = [&](int turns) {
                return clockedTime(fmt::format("double d = t; for (int n = 0; n < {}; ++n) d = "
                                               "fma(d, d, d); x = d;",
                                               turns),
                                   "1, 1024", fmt::format("//@ arch {}\n", arch))
                    .cycles;
            };
            return (cycles(192) - cycles(64)) / 128 / 32;
        };
        COMPARE_WITHIN(perWarp("sm_86"), 16, 0.05);
        COMPARE_WITHIN(perWarp("sm_80"), 1, 0.1);
    }

    /// Measured on the H100: 2 cycles for each further wavefront of a lone warp, and 1 in a full
    /// SM.
    void aWavefrontTakesACycleOfTheBanks() {
        COMPARE_WITHIN(cyclesPerTurn("s = tile[s + t * 32];") - cyclesPerTurn("s = tile[s + t];"),
                       2 * 31, 0.1);
        COMPARE_WITHIN(cyclesPerTurn("x += tile[(t * 32 + n) % 1024];", "1, 1024"), 32 * 32, 0.03);
    }

    void aBarrierWaitsForTheSlowestWarp() {
        const std::string turns =
            "if (t / 32 == 0) s = a[t]; if (s == 5) c[t] = 1; {} if (t / 32 == 1) s = b[t];";
        const LaunchTime apart =
            clockedTime(fmt::format(fmt::runtime(turns), ""), "1, 64", "//@ arch toy\n");
        const LaunchTime inTurn = clockedTime(fmt::format(fmt::runtime(turns), "__syncthreads();"),
                                              "1, 64", "//@ arch toy\n");
        COMPARE_WITHIN(inTurn.cycles - apart.cycles, 460, 0.15);
        QVERIFY(stallOf(inTurn.stalls, Stall::Barrier) >
                0.4 * stallOf(inTurn.stalls, Stall::LongScoreboard));
    }

    void aBlockTooManyMakesASecondWave() {
        const auto cycles = [](int blocks) {
            return clockedTime("for (int n = 0; n < 4000; ++n) x = fmaf(x, x, x);",
                               fmt::format("{}, 64, 40000", blocks), "//@ arch t4\n")
                .cycles;
        };
        COMPARE_WITHIN(cycles(41) / cycles(40), 2, 0.05);
        COMPARE_WITHIN(cycles(80) / cycles(41), 1, 0.05);
    }

    /// 2,000 dependent loads from L2, wherever in the grid they are.
    void aLaunchLastsAsLongAsItsSlowestWarp() {
        for (const int thread : {0, 77'777}) {
            const LaunchTime time = clockedTime(
                fmt::format(
                    "b[i] = 1; if (i == {}) for (int n = 0; n < 2000; ++n) s = __ldcg(a + s);",
                    thread),
                "264, 1024");
            COMPARE_WITHIN(time.cycles, 2000 * 278, 0.1);
        }
    }

    /// Measured on the H200: 3.47 cycles for each, however many SMs send them.
    void floatAtomicsOnOneWordTakeTurns() {
        COMPARE_WITHIN(clockedTime("atomicAdd(c, 1.0f);", "1056, 256").cycles, 1056 * 256 * 3.47,
                       0.05);
        COMPARE_WITHIN(clockedTime("atomicAdd(c, 1.0f);", "16, 256").cycles, 16 * 256 * 3.47, 0.05);
    }

    void moreBandwidthOrLessLatencyNeverSlowsAStream() {
        for (const char* shape : {"40, 64", "512, 256", "16384, 256"}) {
            const auto cycles = [&](int gigabytes, int latency) {
                const test::ScratchFolder folder;
                folder.write(
                    "gpu.json",
                    fmt::format(
                        R"({{"format": 1, "base": "sm_80", "name": "Trial", "figures": {{"dram_gb_per_second": {}, "dram_latency_cycles": {}}}}})",
                        gigabytes, latency));
                folder.write(
                    "copy.cu",
                    fmt::format("__global__ void k(float* b, float* a) {{ int i = blockIdx.x * "
                                "blockDim.x + threadIdx.x; b[i] = a[i]; }}\n"
                                "//@ arch gpu.json\n//@ compiler builtin\n//@ buffer float a[1 << "
                                "22]\n//@ buffer float b[1 << 22]\n//@ launch k<<<{}>>>(b, a)\n",
                                shape));
                return simulate(openInput(folder.path() / "copy.cu").scenario)
                    .report.launches.at(0)
                    .time.cycles;
            };
            for (const int gigabytes : {200, 400, 800, 1600})
                QVERIFY2(cycles(2 * gigabytes, 600) <= cycles(gigabytes, 600), shape);
            for (const int latency : {300, 450, 700})
                QVERIFY2(cycles(1600, latency) <= cycles(1600, latency * 3 / 2), shape);
        }
    }

    void stallsAddUpToTheWarpsResidence() {
        const Run run = clockedRun("s = a[i]; __syncthreads(); b[i] = s * s;", "1, 256");
        const LaunchTime& time = run.report.launches[0].time;
        double ofLines = 0;
        for (const auto& [line, stalls] : time.stallsOfLines)
            ofLines += stallOf(stalls, Stall::LongScoreboard);
        COMPARE_WITHIN(ofLines, stallOf(time.stalls, Stall::LongScoreboard), 1e-9);
        // Eight of 64 warps, for all but the last store's way to L2.
        QVERIFY(time.achievedOccupancy > 0.6 * 8 / 64 && time.achievedOccupancy <= 8.0 / 64);
    }

    void idleLanesShowInTheMean() {
        const std::string chain = "for (int n = 0; n < 2000; ++n) x = fmaf(x, x, x);";
        COMPARE_WITHIN(clockedTime(chain).activeLanes, 32, 0.001);
        COMPARE_WITHIN(clockedTime("if (t < 8) " + chain).activeLanes, 8, 0.05);
    }

    void aShortRunIsRecordedInTheClocksOrder() {
        const Run run = clockedRun("for (int n = 0; n < 3; ++n) s += a[4096 * n + i + s];",
                                   "4, 128", "", {.record = true});
        const LaunchTime& time = run.report.launches[0].time;
        QVERIFY(time.ordersRequests);
        QCOMPARE(time.timeline->trips.size(), 4U * 4 * 3);
        QVERIFY(std::ranges::is_sorted(time.timeline->trips, {}, &LaunchTimeline::Trip::issued));
        RequestIndex index = 0;
        for (const LaunchTimeline::Trip& trip : time.timeline->trips) {
            QCOMPARE(trip.request, index);
            QCOMPARE(trip.issuer, run.recording->at(index++).issuer);
        }
    }

    void aLongRunsTripsLeadToItsOwnRequests() {
        const Run run = clockedRun("s = a[i] + b[i / 4];", "4096, 256", "", {.record = true});
        const LaunchTime& time = run.report.launches[0].time;
        QVERIFY(!time.ordersRequests && !time.timeline->trips.empty());
        for (const LaunchTimeline::Trip& trip : time.timeline->trips) {
            const RecordedRequest& record = run.recording->at(trip.request.value_or(0));
            QCOMPARE(std::pair(record.issuer.block, record.issuer.warp),
                     std::pair(trip.issuer.block, trip.issuer.warp));
            QCOMPARE(record.l2ReadSectors * kSectorBytes, static_cast<int>(trip.bytes));
        }
    }

    void theTimeDependsOnNeitherThreadsNorRecording() {
        const auto cycles = [](const RunOptions& options) {
            return clockedRun("b[i] = a[i] + a[i / 2];", "16384, 256", "", options)
                .report.launches[0]
                .time.cycles;
        };
        QCOMPARE(cycles({.threads = 3}), cycles({.threads = 1}));
        QCOMPARE(cycles({.record = true, .recordSectors = 100'000}), cycles({.threads = 1}));
    }
};

WARPSCOPE_TEST(ClockTest)
#include "clock_test.moc"
