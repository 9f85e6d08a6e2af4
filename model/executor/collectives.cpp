#include "model/executor/collectives.h"

#include "model/executor/lane_arithmetic.h"

#include <algorithm>

namespace warpscope::ir {
namespace {

/// The lane to read, by the rules of PTX's shfl. Nothing if it is out of range.
std::optional<int> shuffleSource(ShuffleMode mode, int lane, std::uint64_t selector,
                                 std::uint64_t width) {
    const int amount = static_cast<int>(selector % kWarpLanes);
    const int segmentBits = static_cast<int>((kWarpLanes - width) % kWarpLanes);
    const int first = lane & segmentBits;
    const int last = first | (kWarpLanes - 1 - segmentBits);
    if (mode == ShuffleMode::Index)
        return first | (amount & ~segmentBits);
    if (mode == ShuffleMode::Up)
        return lane - amount >= first ? std::optional(lane - amount) : std::nullopt;
    const int source = mode == ShuffleMode::Down ? lane + amount : lane ^ amount;
    return source <= last ? std::optional(source) : std::nullopt;
}

std::uint64_t voteAmong(VoteMode mode, LaneMask members, LaneMask truth) {
    const LaneMask ayes = truth & members;
    switch (mode) {
    case VoteMode::All:
        return ayes == members ? 1 : 0;
    case VoteMode::Any:
        return ayes != 0 ? 1 : 0;
    case VoteMode::Uniform:
        return ayes == 0 || ayes == members ? 1 : 0;
    case VoteMode::Ballot:
        break;
    }
    return ayes;
}

std::uint64_t matchAmong(Type type, LaneMask members, const Lanes& values, int lane) {
    const std::uint64_t compared = ~std::uint64_t{0} >> (64 - 8 * bytesOf(type));
    LaneMask same = 0;
    for (int other = 0; other < kWarpLanes; ++other)
        same |= static_cast<LaneMask>(((values[other] ^ values[lane]) & compared) == 0) << other;
    return same & members;
}

std::uint64_t reduceAmong(const Operation& operation, LaneMask members, const Lanes& values) {
    std::optional<std::uint64_t> total;
    forEachLane(members, [&](int lane) {
        total = total ? combine(static_cast<AtomicOp>(operation.mode), operation.type, *total,
                                values[lane])
                      : values[lane];
    });
    return total.value_or(0);
}

} // namespace

void runCollective(const CodeStep& step, const StepDetail& detail, Warp& warp,
                   WarpArithmetic& arithmetic) {
    const Operation& operation = step.operation;
    const Lanes values = warp.lanesOf(step.operands[0]);
    const Lanes selectors = warp.lanesOf(step.operands[1]);
    const Lanes widths = warp.lanesOf(step.operands[2]);
    const LaneMask truth = warp.truthOf(step.operands[0]);
    Lanes results{};
    Lanes inRange{};
    forEachLane(warp.active, [&](int lane) {
        const LaneMask members = detail.operands.size() > 1
                                     ? static_cast<LaneMask>(selectors[lane]) & warp.active
                                     : warp.active;
        if (operation.opcode == Opcode::Shuffle) {
            const auto source = shuffleSource(static_cast<ShuffleMode>(operation.mode), lane,
                                              selectors[lane], widths[lane]);
            // What an idle lane supplies is undefined. Zero keeps it the same from run to run.
            const int from = source.value_or(lane);
            results[lane] = (warp.active >> from & 1) != 0 ? values[from] : 0;
            inRange[lane] = source ? 1 : 0;
        } else if (operation.opcode == Opcode::Vote) {
            results[lane] = voteAmong(static_cast<VoteMode>(operation.mode), members, truth);
        } else if (operation.opcode == Opcode::Match) {
            results[lane] = matchAmong(operation.type, members, values, lane);
        } else {
            results[lane] = reduceAmong(operation, members, values);
        }
    });
    warp.assign(step.result, results, arithmetic);
    if (detail.results.size() > 1)
        warp.assign(detail.results[1], inRange, arithmetic);
}

} // namespace warpscope::ir
