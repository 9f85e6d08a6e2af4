#include "model/executor/race_checker.h"

#include <algorithm>
#include <utility>

namespace warpscope::ir {
namespace {

constexpr std::uint64_t kMaxCheckedBytes = 1024 * 1024;

bool onlyReads(Op op) {
    return op == Op::Load || op == Op::Matrix;
}

bool unordered(const RaceChecker::Touch& earlier, const RaceChecker::Touch& later) {
    return earlier.thread >= 0 && earlier.barriersPassed == later.barriersPassed &&
           earlier.thread / kWarpLanes != later.thread / kWarpLanes;
}

bool race(const RaceChecker::Touch& earlier, const RaceChecker::Touch& later) {
    const auto deliberate = [](const RaceChecker::Touch& touch) {
        return touch.op == Op::Atomic || touch.isVolatile;
    };
    return unordered(earlier, later) && !(deliberate(earlier) && deliberate(later));
}

} // namespace

std::optional<RaceChecker::Touch> RaceChecker::visit(Cell& cell, const Touch& touch) {
    std::optional<Touch> rival;
    if (race(cell.write, touch))
        rival = cell.write;
    if (onlyReads(touch.op)) {
        if (unordered(cell.read, touch))
            cell.readByAnotherWarp = cell.read;
        cell.read = touch;
        return rival;
    }
    for (const Touch& read : {cell.read, cell.readByAnotherWarp})
        if (race(read, touch))
            rival = read;
    cell.write = touch;
    return rival;
}

std::optional<RaceChecker::Hazard> RaceChecker::check(const Request& request, const Touch& touch,
                                                      std::uint32_t unaskedBytes) {
    std::optional<Hazard> hazard;
    bool noted = std::ranges::any_of(
        unwrittenReads_, [&](const Hazard& each) { return each.touch.step == touch.step; });
    forEachLane(request.mask, [&](int lane) {
        const std::uint64_t address = request.addresses[lane];
        if (address >= kMaxCheckedBytes)
            return;
        Touch own = touch;
        own.thread += lane;
        const std::uint64_t end = (address + request.bytes) / granuleBytes_;
        cells_.resize(std::max<std::size_t>(cells_.size(), end));
        for (std::uint64_t cell = address / granuleBytes_; cell < end; ++cell) {
            const std::uint64_t start = std::max(cell * granuleBytes_, address);
            if ((unaskedBytes >> (start - address) & 1) != 0)
                continue;
            if (onlyReads(own.op) && cells_[cell].write.thread < 0 && !std::exchange(noted, true))
                unwrittenReads_.push_back({own, std::nullopt, cell * granuleBytes_});
            const std::optional<Touch> rival = visit(cells_[cell], own);
            if (rival && !hazard)
                hazard = Hazard{own, rival, start};
        }
    });
    return hazard;
}

std::vector<RaceChecker::Hazard> RaceChecker::takeUnwrittenReads() {
    std::erase_if(unwrittenReads_, [&](const Hazard& each) {
        return race(cells_[each.address / granuleBytes_].write, each.touch);
    });
    return std::exchange(unwrittenReads_, {});
}

} // namespace warpscope::ir
