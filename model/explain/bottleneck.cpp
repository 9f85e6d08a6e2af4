#include "model/explain/bottleneck.h"

#include "model/base/rounding.h"
#include "model/base/wording.h"

#include <fmt/format.h>

#include <cmath>

namespace warpscope {
namespace {

/// Accesses that cost less than this are not worth a remedy of their own.
constexpr double kWastefulCost = 1.3;

constexpr const char* kFewerBytes =
    "Only fewer bytes would help: narrower types, or fusing kernels that pass over the same data";

constexpr const char* kLessLocalData =
    "Most of the traffic is local memory's, so more registers or smaller arrays would help";

std::string cyclesText(double cycles) {
    return counted(std::llround(cycles), "cycle");
}

class BottleneckWriter {
public:
    BottleneckWriter(const Gpu& gpu, const LaunchReport& launch)
        : gpu_(gpu), launch_(launch), time_(launch.time), counters_(launch.counters()) {}

    Bottleneck ofUnit(Unit unit) const {
        const std::string busy = formatPercent(time_.busy(unit) / time_.cycles);
        switch (unit) {
        case Unit::Issue:
            return {"Instruction issue is the limit",
                    fmt::format("The schedulers issue in {} of all cycles", busy),
                    time_.activeLanes < 0.75 * kWarpLanes
                        ? fmt::format("Only {:.0f} of 32 lanes are active on average, so keeping a "
                                      "warp's lanes on one path would help",
                                      time_.activeLanes)
                        : "Fewer instructions would help, such as wider accesses or more results "
                          "for each thread"};
        case Unit::Arithmetic:
            return ofArithmetic(busy);
        case Unit::L1AndBanks:
            return {"L1 and the banks are the limit",
                    fmt::format("They are busy in {} of all cycles", busy),
                    wastes(Space::Shared) ? "Removing the bank conflicts would help"
                    : wastes(Space::Global) || wastes(Space::Local)
                        ? "Lanes that share cache lines would help"
                        : "Fewer requests would help: keep values in registers and use each for "
                          "several results"};
        case Unit::L2:
            return {"L2 is the limit",
                    fmt::format("It, or the way to it, is busy in {} of all cycles", busy),
                    movesMostlyLocalData()  ? kLessLocalData
                    : wastes(Space::Global) ? "Coalescing the accesses would help"
                    : rereadsL2() ? "Reusing more data within a block, in larger tiles, would help"
                                  : kFewerBytes};
        case Unit::Atomics:
            return {"Atomics are the limit",
                    fmt::format("They take turns at one slice of L2 in {} of all cycles", busy),
                    "Summing within a warp or a block first would help, or copies of the counters "
                    "further apart"};
        case Unit::Dram:
            return {"DRAM is the limit", fmt::format("It is busy in {} of all cycles", busy),
                    movesMostlyLocalData()  ? kLessLocalData
                    : wastes(Space::Global) ? "Using all of each sector would help"
                                            : kFewerBytes};
        default:
            return {"Starting blocks is the limit",
                    fmt::format("Blocks end almost as fast as the GPU can start them, which takes "
                                "{} of all cycles",
                                busy),
                    "Larger blocks would help, or more work for each thread"};
        }
    }

    Bottleneck ofWaiting() const {
        if (time_.hasStraggler)
            return {"One block runs on alone", "It has a warp with far more to do than the others",
                    "Sharing that work among more threads would help"};
        switch (largestStallOf(time_.stalls)) {
        case Stall::LongScoreboard:
        case Stall::LgThrottle:
        case Stall::TexThrottle:
            if (time_.loadCycles > 0)
                return ofLoads();
            return {"Warps wait for L1", "Too few are resident to fill each other's waits",
                    moreWarps()};
        case Stall::Barrier:
            return {"Warps wait at barriers",
                    fmt::format("They spend {} of their time there", shareOf(Stall::Barrier)),
                    "Fewer barriers would help, or more blocks on an SM to run meanwhile"};
        case Stall::ImcMiss:
            return {
                "Warps wait for constants",
                fmt::format("They spend {} of their time on it, since a scheduler keeps only a "
                            "few lines of them",
                            shareOf(Stall::ImcMiss)),
                "Shared memory would help, or a barrier that keeps the warps at the same place"};
        case Stall::ShortScoreboard:
        case Stall::MioThrottle:
            return {"Warps wait for shared memory",
                    fmt::format("They spend {} of their time on it, or on special functions",
                                shareOf(Stall::ShortScoreboard)),
                    wastes(Space::Shared) ? "Removing the bank conflicts would help" : moreWarps()};
        default:
            return {"Warps wait for their own arithmetic",
                    "Each instruction needs an earlier one, and too few warps are resident to fill "
                    "the gaps",
                    moreWarps()};
        }
    }

private:
    bool wastes(Space space) const { return counters_.of(space).cost() > kWastefulCost; }

    bool movesMostlyLocalData() const {
        const auto sectorsOf = [](const Tally& tally) {
            return tally.traffic.l2ReadSectors + tally.traffic.l2WriteSectors;
        };
        return 2 * sectorsOf(counters_.of(Space::Local)) > sectorsOf(counters_.total());
    }

    bool rereadsL2() const {
        const Traffic traffic = counters_.total().traffic;
        return traffic.l2ReadSectors > traffic.l2WriteSectors + traffic.dramReadSectors;
    }

    std::string shareOf(Stall stall) const {
        double all = 0;
        for (const double each : time_.stalls)
            all += each;
        return formatPercent(time_.stalls[static_cast<int>(stall)] / all);
    }

    Bottleneck ofArithmetic(const std::string& busy) const {
        struct Words {
            const char* unit;
            const char* remedy;
        };
        constexpr std::array<Words, ir::kPipeCount> kWords{{
            {"", ""},
            {"FP32 lanes", "Only less arithmetic would help, or the tensor cores"},
            {"integer lanes", "Less index arithmetic would help"},
            {"multipliers", "Fewer integer products and divisions would help"},
            {"FP64 lanes", "Floats would help, also in literals such as 0.5f"},
            {"special function units",
             "Fewer roots, exponentials, divisions and conversions would help"},
            {"tensor cores", "Only less arithmetic would help, or narrower types"},
        }};
        const Words& words = kWords[static_cast<int>(time_.busiestPipe)];
        return {"Arithmetic is the limit",
                fmt::format("The {} are busy in {} of all cycles", words.unit, busy), words.remedy};
    }

    Bottleneck ofLoads() const {
        const double inFlight = time_.bytesInFlight;
        const double toFill = littlesLawOf(gpu_).bytesToFillDram();
        const std::string load = "A load takes about " + cyclesText(time_.loadCycles);
        if (inFlight >= toFill)
            return {"Warps wait for their loads",
                    fmt::format("{}, and they spend {} of their time on that", load,
                                shareOf(largestStallOf(time_.stalls))),
                    moreWarps("wider or independent loads")};
        return {"Too little is in flight to hide the wait",
                fmt::format("{}, and an SM has {} in flight where {} on each would fill DRAM", load,
                            formatBytes(std::llround(inFlight)), formatBytes(std::llround(toFill))),
                moreWarps("wider or independent loads")};
    }

    std::string moreWarps(const char* otherWay = "independent work") const {
        const Occupancy& occupancy = launch_.occupancy;
        const std::uint64_t blocks = launch_.shape.grid.count();
        if (blocks < static_cast<std::uint64_t>(gpu_.smCount))
            return fmt::format("More blocks would help, since {} of {} SMs have none",
                               gpu_.smCount - blocks, gpu_.smCount);
        if (dividedUp(blocks, gpu_.smCount) < static_cast<std::uint64_t>(occupancy.blocksPerSm))
            return fmt::format("More warps would help, or {} in each", otherWay);
        if (occupancy.warpsPerSm * 4 > gpu_.maxWarpsPerSm * 3)
            return fmt::format("The SMs are nearly full, so only {} in each warp would help",
                               otherWay);
        constexpr std::array kWays{"A block size that divides the SM's threads", "Larger blocks",
                                   "Fewer registers", "Less shared memory"};
        return fmt::format("{} would make room for more warps, and {} in each would help too",
                           kWays[static_cast<int>(occupancy.limiter)], otherWay);
    }

    const Gpu& gpu_;
    const LaunchReport& launch_;
    const LaunchTime& time_;
    Counters counters_;
};

/// Lowers the first letter, unless it belongs to a name such as "DRAM" or "L2".
std::string inMidSentence(std::string words) {
    if (words.size() > 1 && (words[1] == ' ' || (words[1] >= 'a' && words[1] <= 'z')))
        words[0] = static_cast<char>(words[0] - 'A' + 'a');
    return words;
}

} // namespace

LittlesLaw littlesLawOf(const Gpu& gpu) {
    return {1e3 * gpu.dramGbPerSecond * gpu.dramEfficiency / gpu.clockMhz / gpu.smCount,
            static_cast<double>(gpu.dramLatencyCycles)};
}

Bottleneck bottleneckOf(const Machine& machine, const LaunchReport& launch) {
    const std::optional<Unit> unit = estimateTime(machine, launch).bottleneck;
    const BottleneckWriter writer(*machine.gpu, launch);
    return unit ? writer.ofUnit(*unit) : writer.ofWaiting();
}

std::string sentenceOf(const Bottleneck& bottleneck) {
    return fmt::format("{}: {}; {}.", bottleneck.headline, inMidSentence(bottleneck.cause),
                       inMidSentence(bottleneck.remedy));
}

std::string clockedPartText(const LaunchTime& time) {
    if (time.ordersRequests || time.shareClocked >= 1)
        return {};
    return fmt::format("The clock followed one SM for {} of the launch's instructions, with the "
                       "load of the others on L2 and DRAM.",
                       time.shareClocked < 0.001 ? "under 0.1%" : formatPercent(time.shareClocked));
}

} // namespace warpscope
