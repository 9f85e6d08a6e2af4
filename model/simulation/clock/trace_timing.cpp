#include "model/simulation/clock/trace_timing.h"

#include <map>
#include <utility>

namespace warpscope {
namespace {

constexpr std::uint32_t kLoadsInFlight = 4;
constexpr std::uint64_t kMostOthersPerRequest = 200;
/// A request and its share of other instructions take the clock about as long as so many.
constexpr std::uint64_t kInstructionsPerRequest = 8;

/// The blocks of the code that stands in for the trace's.
enum StandIn : ir::BlockId { kLoad, kAfterLoads, kBarrier, kLastWait };

ir::TimedCode standInCode(std::uint64_t othersPerRequest) {
    using Kind = ir::TimedOp::Kind;
    ir::TimedCode code;
    for (const StandIn block : {kLoad, kAfterLoads, kBarrier, kLastWait}) {
        const auto first = static_cast<std::uint32_t>(code.ops.size());
        code.ops.resize(first + (block <= kAfterLoads ? othersPerRequest : 0));
        code.ops.push_back({.kind = block == kBarrier    ? Kind::Barrier
                                    : block == kLastWait ? Kind::Compute
                                                         : Kind::Access,
                            .sets = 0,
                            .id = block});
        code.ops[first].awaits = block == kLoad ? 0 : 1;
        code.blocks.push_back({{{first, static_cast<std::uint32_t>(code.ops.size())}}});
    }
    return code;
}

void writeTrails(const ServedLog& log, int warps, Tape& tape) {
    struct Progress {
        std::uint32_t loads = 0;
        std::uint32_t barriers = 0;
    };
    using enum ir::Trail::Event::Kind;
    std::map<const ir::Trail*, Progress> progress;
    for (std::uint32_t number = 0; number < log.entries.size(); ++number) {
        const ServedLog::Entry& entry = log.entries[number];
        Tape::Block* block = tape.find(entry.issuer.block);
        if (block == nullptr)
            block = &tape.addBlock(entry.issuer.block, warps);
        ir::Trail& trail = block->trails[entry.issuer.warp];
        auto& [loads, barriers] = progress[&trail];
        if (std::exchange(barriers, entry.barriersPassed) != entry.barriersPassed) {
            trail.visits.push_back({kBarrier, 0, kWarpLanes});
            for (const auto kind : {Arrive, Await})
                trail.add(kind, kBarrier,
                          ir::Trail::meetingKey(ir::Trail::kBlockBarrier, barriers));
            loads = 0;
        }
        const bool waits = loads == kLoadsInFlight || !awaitsData(entry.op);
        loads = (waits ? 0 : loads) + (awaitsData(entry.op) ? 1 : 0);
        trail.visits.push_back({waits ? kAfterLoads : kLoad, 1, kWarpLanes});
        ++trail.work;
        trail.add(Request, trail.visits.back().block);
        tape.addRequest(entry.issuer, number);
    }
}

} // namespace

ServedLog* TraceFollower::logFor(int sm) {
    ServedLog& log = followed_.log;
    if (sm != sm_.value_or(sm))
        return nullptr;
    sm_ = sm;
    followed_.tape.isCut = kInstructionsPerRequest * log.entries.size() + log.lines.size() >
                           instructionsToFollow(earlierLaunches_);
    return followed_.tape.isCut ? nullptr : &log;
}

LaunchTime TraceFollower::time(const Gpu& gpu, const LaunchReport& launch, double busiestSliceShare,
                               const Control& control, bool isRecorded) {
    Tape& tape = followed_.tape;
    int warps = 1;
    for (const ServedLog::Entry& entry : followed_.log.entries)
        warps = std::max(warps, entry.issuer.warp + 1);
    writeTrails(followed_.log, warps, tape);
    for (std::size_t at = 0; at < tape.blocks().size(); ++at) {
        const bool mayGoOn =
            tape.isCut && at + launch.occupancy.blocksPerSm >= tape.blocks().size();
        for (ir::Trail& trail : tape.find(tape.blocks()[at].index)->trails) {
            trail.visits.push_back({kLastWait, 0, kWarpLanes});
            trail.finished = !mayGoOn;
        }
    }
    const Demand demand = launch.counters().total().demand;
    const std::uint64_t each =
        launch.warpInstructions / std::max<std::uint64_t>(demand.requests, 1);
    const ir::TimedCode code =
        standInCode(std::clamp<std::uint64_t>(each, 1, kMostOthersPerRequest) - 1);
    return timeByOneSm({gpu, code, launch, control, isRecorded && getsTimeline(earlierLaunches_),
                        instructionsToFollow(earlierLaunches_), demand.requests},
                       followed_, busiestSliceShare);
}

} // namespace warpscope
