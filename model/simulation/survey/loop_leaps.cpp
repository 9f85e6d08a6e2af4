// The half of BlockSurveyor that leaps over the turns of a loop.

#include "model/simulation/survey/block_surveyor.h"

#include <algorithm>
#include <utility>

namespace warpscope {
namespace {

/// How many turns are taken as one repeat, after each failure. With `k % 4` in it, a loop repeats
/// only in fours.
constexpr std::array<std::uint64_t, 14> kTurnsPerRepeat{1, 1,  1, 2,  4, 3,  8,
                                                        1, 16, 6, 32, 1, 64, 256};
constexpr std::uint64_t kShortestUsefulLeap = 4;
constexpr double kStepsPerLiveSlot = 20;

/// Each time that the whole list has failed, the loop is left alone for longer.
std::uint64_t turnsAfter(std::size_t failures) {
    const std::size_t rounds = failures / kTurnsPerRepeat.size();
    const std::size_t place = failures % kTurnsPerRepeat.size();
    return place == 0 ? std::uint64_t{1} << std::min<std::size_t>(4 * rounds, 40)
                      : kTurnsPerRepeat[place];
}

} // namespace

/// Those that do not hold the block, or else all.
void BlockSurveyor::leaveLoops(std::optional<ir::BlockId> forBlock) {
    for (std::vector<Loop>& loops = notes_->loops; !loops.empty(); loops.pop_back()) {
        const Loop& loop = loops.back();
        if (forBlock && *forBlock >= loop.header && *forBlock <= loop.latch)
            return;
        if (loop.axis) {
            repeats_.pin(*loop.axis);
            repeats_.close(*loop.axis);
        }
    }
}

void BlockSurveyor::goRound(ir::Warp& warp, ir::BlockId header, ir::BlockId latch) {
    std::vector<Loop>& loops = notes_->loops;
    if (loops.empty() || loops.back().header != header) {
        Loop& loop = loops.emplace_back(Loop{header, latch});
        for (std::uint32_t slot = 0; slot < code_.liveness.carriedCount(); ++slot)
            if (code_.liveness.isLive(header, slot))
                loop.registers.push_back(static_cast<ir::Slot>(slot));
        return remember(loop, warp);
    }
    Loop& loop = loops.back();
    if (--loop.turnsLeft > 0)
        return;
    spent_ += kStepsPerLiveSlot * static_cast<double>(loop.registers.size());
    if (loop.axis ? endTest(loop, warp) < kShortestUsefulLeap : !beginTest(loop, warp))
        ++loop.failures;
    remember(loop, warp);
}

void BlockSurveyor::remember(Loop& loop, const ir::Warp& warp) const {
    loop.turnsLeft = turnsAfter(loop.failures);
    loop.active = warp.active;
    loop.values.clear();
    for (const ir::Slot slot : loop.registers)
        loop.values.push_back(warp.lanesOf(slot));
}

/// How far each register has moved since it was remembered, if that is the same in all lanes.
std::optional<std::vector<std::uint64_t>> BlockSurveyor::deltasOf(const Loop& loop,
                                                                  const ir::Warp& warp) const {
    bool regular = warp.active == loop.active &&
                   std::ranges::none_of(warp.waiting, [&](const ir::Warp::Group& group) {
                       return group.block >= loop.header && group.block <= loop.latch;
                   });
    std::vector<std::uint64_t> deltas(loop.registers.size());
    for (std::size_t index = 0; regular && index < deltas.size(); ++index) {
        const ir::Lanes now = warp.lanesOf(loop.registers[index]);
        const ir::Lanes& before = loop.values[index];
        const int first = std::countr_zero(warp.active);
        deltas[index] = now[first] - before[first];
        forEachLane(warp.active,
                    [&](int lane) { regular &= now[lane] - before[lane] == deltas[index]; });
    }
    return regular ? std::optional(std::move(deltas)) : std::nullopt;
}

bool BlockSurveyor::beginTest(Loop& loop, const ir::Warp& warp) {
    const int axis =
        kBlockAxes + static_cast<int>(std::ranges::count_if(
                         notes_->loops, [](const Loop& outer) { return outer.axis.has_value(); }));
    std::optional<std::vector<std::uint64_t>> deltas = deltasOf(loop, warp);

    if (!deltas || axis == kMaxAxes)
        return false;
    loop.deltas = std::move(*deltas);
    loop.axis = axis;
    loop.firstRequest = requests_.size();
    loop.workBefore = workSoFar();
    repeats_.open(axis, kUnlimited);
    for (Strides& strides : notes_->strides)
        strides[axis] = 0;
    loop.strides.clear();
    for (std::size_t index = 0; index < loop.registers.size(); ++index) {
        notes_->strides[loop.registers[index]][axis] = loop.deltas[index];
        loop.strides.push_back(notes_->strides[loop.registers[index]]);
    }
    return true;
}

/// Leaps as far as the tested turn repeats, and returns that extent.
std::uint64_t BlockSurveyor::endTest(Loop& loop, ir::Warp& warp) {
    const int axis = *std::exchange(loop.axis, std::nullopt);
    Strides changed{};
    for (std::size_t index = 0; index < loop.registers.size(); ++index)
        for (int each = 0; each <= axis; ++each)
            changed[each] |=
                notes_->strides[loop.registers[index]][each] ^ loop.strides[index][each];
    if (changed[axis] != 0 || deltasOf(loop, warp) != loop.deltas)
        repeats_.pin(axis);
    const std::uint64_t extent = repeats_.close(axis);
    if (extent == kUnlimited)
        executor_.failAsEndless(warp, warp.lastLoopStep);
    if (extent > 1) {
        repeats_.pin(changed); // Along those outer axes, the deltas themselves change.
        leap(loop, warp, axis, extent);
    }
    return extent;
}

void BlockSurveyor::leap(const Loop& loop, ir::Warp& warp, int axis, std::uint64_t extent) {
    for (std::size_t index = 0; index < loop.registers.size(); ++index) {
        if (loop.deltas[index] == 0)
            continue;
        ir::Lanes lanes = warp.lanesOf(loop.registers[index]);
        for (std::uint64_t& bits : lanes)
            bits += (extent - 1) * loop.deltas[index];
        warp.assign(loop.registers[index], lanes, context_.worker(0).arithmetic);
    }
    BlockWork turn = workSoFar();
    turn.add(loop.workBefore, -1);
    const auto skipped = static_cast<double>(extent - 1);
    leapt_.add(turn, skipped);
    notes_->events += skipped * turn.events;
    notes_->barriers += skipped * turn.barriers;
    for (std::size_t index = loop.firstRequest; index < requests_.size(); ++index) {
        requests_[index].counts[axis] = extent;
        requests_[index].periods[axis] = turn.events;
    }
}

} // namespace warpscope
