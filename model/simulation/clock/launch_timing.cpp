#include "model/simulation/clock/launch_timing.h"

#include "model/base/rounding.h"

namespace warpscope {
namespace {

/// A last wave that is not full runs at another pace, which matters only among so few.
constexpr std::uint64_t kFewWaves = 8;

template <typename Part, typename Whole>
double ratioOf(Part part, Whole whole) {
    return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

LaunchTime timeOf(const TimingJob& job, const Clocked& clocked, double cycles) {
    LaunchTime time{cycles};
    const double stretch = ratioOf(cycles, clocked.end.cycle);
    for (int unit = 0; unit < kUnitCount; ++unit)
        time.busyCycles[unit] = std::min(cycles, clocked.busyCycles[unit] * stretch);
    time.busiestPipe = clocked.busiestPipe;
    for (std::size_t op = 0; op < clocked.stallsOfOps.size(); ++op) {
        if (clocked.stallsOfOps[op][static_cast<int>(Stall::Selected)] == 0)
            continue;
        Stalls& ofLine = time.stallsOfLines[op < job.code.ops.size() ? job.code.ops[op].line : 0];
        for (int stall = 0; stall < kStallCount; ++stall) {
            const double share = ratioOf(clocked.stallsOfOps[op][stall], clocked.instructions);
            time.stalls[stall] += share;
            ofLine[stall] += share;
        }
    }
    time.achievedOccupancy = ratioOf(clocked.warpCycles, clocked.smCycles) / job.gpu.maxWarpsPerSm;
    time.activeLanes = ratioOf(clocked.lanes, clocked.instructions);
    time.loadCycles = ratioOf(clocked.loadCycles, clocked.loads);
    time.bytesInFlight = ratioOf(clocked.byteCycles, clocked.smCycles);
    return time;
}

int seatsFor(const TimingJob& job, const Tape& tape) {
    std::size_t warps = 1;
    for (const Tape::Block& block : tape.blocks())
        warps = std::max(warps, block.trails.size());
    return std::clamp<int>(job.launch.occupancy.blocksPerSm, 1, std::max<int>(1, 64 / warps));
}

double busyShareOf(const TimingJob& job) {
    return std::min(1.0, ratioOf(job.launch.shape.grid.count(), job.gpu.smCount));
}

ClockPlan planFor(const TimingJob& job, const FollowedSm& sm) {
    return {.gpu = job.gpu,
            .code = job.code,
            .tape = sm.tape,
            .log = sm.log,
            .control = job.control,
            .serve = [&sm](std::uint32_t number, const Issuer&) -> const ServedLog::Entry& {
                return sm.log.entries[number];
            },
            .blocksPerSm = seatsFor(job, sm.tape),
            .busyShare = busyShareOf(job),
            .mostInstructions = job.mostInstructions};
}

/// The cycles for so much work, at the pace that the clock had settled to.
double cyclesFor(double work, const Clocked& clocked) {
    const auto [cycle, done] = clocked.end;
    const Milestone from = clocked.settled.work < done ? clocked.settled : Milestone{};
    return static_cast<double>(cycle) + std::max(0.0, work - static_cast<double>(done)) *
                                            ratioOf(cycle - from.cycle, done - from.work);
}

/// `share` of the busiest SM's work is in the log. Each unit is given so much more of the same that
/// its load comes to the launch's.
Crowd crowdAround(const ServedLog& log, const TimingJob& job, double share,
                  double busiestSliceShare) {
    std::uint64_t sectors = 0;
    std::uint64_t atomics = 0;
    std::uint64_t read = 0;
    std::uint64_t written = 0;
    std::uint64_t writingCost = 0;
    for (const ServedLog::Line& line : log.lines) {
        sectors += line.sectors + line.repeats;
        atomics += isAtomic(line.op) ? line.sectors + line.repeats : 0;
        read += line.readFromDram;
        written += line.writtenToDram * kSectorBytes;
        if (line.writtenToDram != 0)
            writingCost += std::max(line.writtenToDram * kSectorBytes, job.gpu.dramRowMissBytes);
    }
    const Traffic all = job.launch.counters().total().traffic;
    // An SM that does next to nothing of one kind cannot stand for those that do much.
    const auto weight = [&](std::uint64_t total, std::uint64_t own) {
        return std::min(share * ratioOf(total, own), 4.0 * job.gpu.smCount);
    };
    return {weight(all.l2ReadSectors + all.l2WriteSectors + all.l2AtomicSectors, sectors),
            weight(all.l2AtomicSectors, atomics) * busiestSliceShare,
            weight(all.dramReadSectors, read),
            weight(all.dramWriteSectors, sectors) * std::max(1.0, ratioOf(writingCost, written))};
}

/// The followed part may have missed a phase of the launch, but no unit is faster than its peak.
void keepAboveTotals(const TimingJob& job, double shareOfPasses, LaunchTime& time) {
    const Gpu& gpu = job.gpu;
    const auto [demand, traffic] = job.launch.counters().total();
    const auto atLeast = [&](Unit unit, double cycles) {
        double& busy = time.busyCycles[static_cast<int>(unit)];
        busy = std::max(busy, cycles);
        time.cycles = std::max(time.cycles, cycles);
    };
    atLeast(Unit::L1AndBanks, static_cast<double>(demand.l1Cycles) * shareOfPasses);
    atLeast(Unit::L2, static_cast<double>(traffic.l2ReadSectors + traffic.l2WriteSectors) /
                          l2SectorsPerCycleOf(gpu));
    atLeast(Unit::Dram, static_cast<double>(traffic.dramReadSectors + traffic.dramWriteSectors) *
                            kSectorBytes * gpu.clockMhz /
                            (1e3 * gpu.dramGbPerSecond * gpu.dramEfficiency));
}

} // namespace

std::uint64_t instructionsToFollow(std::size_t earlierLaunches) {
    constexpr std::uint64_t kMost = 200'000;
    constexpr std::uint64_t kLeast = 20'000;
    return std::max(kLeast, kMost / (1 + earlierLaunches / 4));
}

LaunchTime timeWholeLaunch(const TimingJob& job, const Tape& tape, const ServedLog& log,
                           decltype(ClockPlan::serve) serve) {
    const auto timeline = job.drawsTimeline ? std::make_shared<LaunchTimeline>() : nullptr;
    const Clocked clocked = runClock({.gpu = job.gpu,
                                      .code = job.code,
                                      .tape = tape,
                                      .log = log,
                                      .control = job.control,
                                      .serve = std::move(serve),
                                      .sms = job.gpu.smCount,
                                      .blocksPerSm = seatsFor(job, tape),
                                      .busyShare = busyShareOf(job),
                                      .blockStartCycles = job.gpu.blockStartCycles,
                                      .timeline = timeline.get()});
    LaunchTime time = timeOf(job, clocked, static_cast<double>(clocked.end.cycle));
    time.ordersRequests = true;
    time.timeline = timeline;
    return time;
}

LaunchTime timeByOneSm(const TimingJob& job, const FollowedSm& sm, double busiestSliceShare) {
    const std::uint64_t blocks = std::max<std::uint64_t>(job.launch.shape.grid.count(), 1);
    const std::uint64_t blocksOfSm = dividedUp(blocks, job.gpu.smCount);
    const auto taped = static_cast<double>(sm.tape.work());
    const double allWork = std::max(static_cast<double>(job.work), taped);
    const double busiestShare = ratioOf(blocksOfSm, blocks);
    const double work = allWork * busiestShare;

    ClockPlan plan = planFor(job, sm);
    const auto timeline = job.drawsTimeline ? std::make_shared<LaunchTimeline>() : nullptr;
    plan.timeline = timeline.get();
    plan.crowd = crowdAround(
        sm.log, job, sm.tape.isCut ? ratioOf(taped, work) : std::min(1.0, ratioOf(taped, work)),
        busiestSliceShare);
    plan.blockStartCycles = job.gpu.blockStartCycles * ratioOf(blocks, blocksOfSm);
    const Clocked clocked = runClock(plan);

    const auto seats = static_cast<std::uint64_t>(plan.blocksPerSm);
    double cycles = cyclesFor(work, clocked);
    if (clocked.reachesEnd) {
        // Blocks go to whichever SM has room, so this one's share says little unless all had room.
        const double evened = static_cast<double>(clocked.end.cycle) * ratioOf(work, taped);
        cycles = blocksOfSm > seats ? std::max(evened, static_cast<double>(clocked.longestBlock))
                                    : std::max(evened, static_cast<double>(clocked.end.cycle));
    } else if (blocksOfSm > seats && blocksOfSm < kFewWaves * seats && blocksOfSm % seats != 0) {
        const double lastWave = work * ratioOf(blocksOfSm % seats, blocksOfSm);
        plan.timeline = nullptr;
        plan.blocks = blocksOfSm % seats;
        plan.mostInstructions /= 4;
        cycles = cyclesFor(work - lastWave, clocked) + cyclesFor(lastWave, runClock(plan));
    }
    LaunchTime time = timeOf(job, clocked, cycles);
    const double shareSaved =
        ratioOf(clocked.passesCounted - std::min(clocked.passesTaken, clocked.passesCounted),
                clocked.passesCounted);
    keepAboveTotals(job, busiestShare * (1 - shareSaved), time);
    time.shareClocked = ratioOf(clocked.end.work, allWork);
    time.timeline = timeline;
    return time;
}

void allowForStraggler(const TimingJob& job, const FollowedSm& alone, double share,
                       LaunchTime& time) {
    const Clocked clocked = runClock(planFor(job, alone));
    const std::uint64_t wave =
        std::uint64_t{1} * job.gpu.smCount * job.launch.occupancy.blocksPerSm;
    const std::uint64_t block = alone.tape.blocks().front().index;
    const double start = time.cycles * ratioOf(block / wave * wave, job.launch.shape.grid.count());
    const double end = start + cyclesFor(static_cast<double>(alone.tape.work()) / share, clocked);
    time.hasStraggler = end > 1.5 * time.cycles;
    time.achievedOccupancy *=
        std::min(1.0, time.cycles * job.gpu.smCount / (time.cycles * (job.gpu.smCount - 1) + end));
    time.cycles = std::max(time.cycles, end);
}

} // namespace warpscope
