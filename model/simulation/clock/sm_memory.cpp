#include "model/simulation/clock/sm_memory.h"

#include <utility>

namespace warpscope {
namespace {

/// L1 takes a pass every cycle, but one warp's passes are this far apart.
constexpr int kCyclesBetweenOwnPasses = 2;
/// L1 may run this far ahead of its port.
constexpr Cycle kCyclesAheadOfPort = 32;
/// It is assumed to have come with the uniform registers.
constexpr int kFirstWithOperandCache = 75;
/// It is assumed to have come with the L1 that Hopper still has.
constexpr int kFirstThatJoinsStores = 70;

} // namespace

/// Such as the stores to the fields of one struct, which then travel to L2 as one.
bool SmMemory::joinsLastStore(const ServedLog& log, const ServedLog::Line& line,
                              const LaunchTimeline::Trip& trip) const {
    const HeldStore& last = lastStores_[trip.issuer.slot];
    return line.op == Op::Store && trip.issued < last.until &&
           std::any_of(log.lines.begin() + last.firstLine, log.lines.begin() + last.endLine,
                       [&](const ServedLog::Line& held) {
                           return held.partial && held.address == line.address;
                       });
}

Cycle SmMemory::takeTurn(Cycle now, Cycle passes) {
    const Cycle start = std::max(now, l1FreeAt_);
    l1FreeAt_ = start + passes;
    l1Busy_ += passes;
    return start;
}

int SmMemory::latencyInSm(Space space) const {
    switch (space) {
    case Space::Texture:
    case Space::Surface:
        return gpu_.textureLatencyCycles;
    case Space::Cluster:
        return gpu_.clusterLatencyCycles;
    case Space::Global:
    case Space::Local:
        return gpu_.l1LatencyCycles;
    default:
        return gpu_.sharedLatencyCycles;
    }
}

Cycle SmMemory::admit(const ServedLog::Line& line, Cycle ready) {
    ready = std::max(ready, lastLeft_);
    sectorsInFlight_ += line.sectors;
    while (!inFlight_.empty() &&
           (inFlight_.front().done <= ready || sectorsInFlight_ > gpu_.sectorsInFlightPerSm)) {
        ready = std::max(ready, inFlight_.front().done);
        sectorsInFlight_ -= inFlight_.front().sectors;
        inFlight_.pop_front();
    }
    lastLeft_ = ready;
    const int turns = !sendsData(line.op) ? 1
                                          : line.sectors + line.repeats +
                                                (line.partial || isAtomic(line.op) ? 1 : 0);
    return ready + out_.join(ready, turns * ticksOut_);
}

Cycle SmMemory::readOperand(const ServedLog& log, const ServedLog::Entry& request, int scheduler,
                            Cycle now) {
    if (request.firstLookup == request.endLookup || gpu_.computeCapability < kFirstWithOperandCache)
        return now;
    return std::max(now, operands_[scheduler].read(log.lookups[request.firstLookup], [&] {
        return now + gpu_.constantMissCycles + operandFills_.join(now, ticksPerOperand_);
    }));
}

void SmMemory::serve(const ServedLog& log, const ServedLog::Entry& request, Cycle passes,
                     bool onFloats, LaunchTimeline::Trip& trip) {
    passes = std::max<Cycle>(passes, 1) * (request.space == Space::Constant ? 2 : 1);
    // The copy engine's bytes pass the banks bit by bit as they come, between other requests.
    const bool byEngine = request.space == Space::Bulk;
    trip.served = takeTurn(trip.issued, byEngine ? 1 : passes);
    trip.leaves = byEngine ? trip.served
                           : std::max(trip.issued + kCyclesBetweenOwnPasses * (passes - 1),
                                      trip.served + passes - 1);
    const int latency = latencyInSm(request.space);
    Arrival arrival{trip.leaves + latency};
    if (request.space == Space::Cluster)
        arrival.at += out_.join(trip.served, request.sectors * ticksOut_);

    // The latencies of L2 and DRAM are those of a plain load, so they include L1's.
    const Cycle detour = trip.leaves - trip.served + std::max(0, latency - gpu_.l1LatencyCycles);
    arrivals_.resize(log.lines.size());
    // The rounds chose which warp misses. Here it is the first to ask, and the others wait with it.
    const auto send = [&](std::size_t number) {
        Arrival& answer = arrivals_[number];
        if (answer.at != 0)
            return answer;
        const ServedLog::Line& line = log.lines[number];
        if (joinsLastStore(log, line, trip))
            return answer = offChip_.serveBehindL2(line, 0, trip.served);
        const Cycle left = admit(line, trip.served);
        answer = offChip_.serve(line, onFloats, left);
        if (awaitsData(line.op)) {
            const Cycle behind = in_.join(left, (line.sectors + line.repeats) * ticksIn_);
            answer.at = std::max(answer.at, left + behind + gpu_.l2LatencyCycles) +
                        std::max<Cycle>(0, detour - (left - trip.served));
        }
        inFlight_.push_back({answer.at, line.sectors});
        trip.leaves = std::max(trip.leaves, left);
        return answer;
    };
    const auto fetchConstant = [&] { return trip.leaves + latency + gpu_.constantMissCycles; };
    for (std::uint32_t at = request.firstLookup; at < request.endLookup; ++at)
        arrival.keepLater(request.space == Space::Constant
                              ? Arrival{loadedConstants_.read(log.lookups[at], fetchConstant)}
                              : send(static_cast<std::size_t>(log.lookups[at])));
    for (std::uint32_t at = request.firstLine; at < request.endLine; ++at) {
        const Arrival answer = send(at);
        // A load does not wait for a write-back that it causes, nor for a line that a hint adds.
        if (awaitsData(log.lines[at].op) == awaitsData(request.op))
            arrival.keepLater(answer);
        trip.bytes += log.lines[at].sectors * kSectorBytes;
    }
    if (request.op == Op::Store && request.space == Space::Global &&
        gpu_.computeCapability >= kFirstThatJoinsStores &&
        std::cmp_less_equal(request.endLine - request.firstLine, gpu_.joiningStoreLines))
        lastStores_[trip.issuer.slot] = {request.firstLine, request.endLine, trip.leaves + latency};
    if (!byEngine)
        l1FreeAt_ = std::max(l1FreeAt_, trip.leaves - std::max(kCyclesAheadOfPort, passes));
    trip.done = arrival.at;
    trip.level = arrival.level;
}

} // namespace warpscope
