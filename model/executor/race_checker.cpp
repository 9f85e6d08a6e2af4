#include "model/executor/race_checker.h"

#include <algorithm>
#include <span>
#include <utility>

namespace warpscope::ir {
namespace {

constexpr std::uint64_t kMaxCheckedBytes = 1024 * 1024;

void join(RaceChecker::Clock& clock, const RaceChecker::Clock& other) {
    clock.resize(std::max(clock.size(), other.size()));
    for (std::size_t agent = 0; agent < other.size(); ++agent)
        clock[agent] = std::max(clock[agent], other[agent]);
}

/// Whether it is another agent's, and not known to have ended.
bool isUnordered(const RaceChecker::Touch& earlier, int agent, const RaceChecker::Clock& known) {
    return earlier.thread >= 0 && earlier.agent != agent &&
           (earlier.agent >= std::ssize(known) || known[earlier.agent] < earlier.time);
}

} // namespace

RaceChecker::RaceChecker(int granuleBytes, int blocks, int warpsPerBlock)
    : granuleShift_(std::countr_zero(static_cast<unsigned>(granuleBytes))),
      warpsPerBlock_(warpsPerBlock), agentCount_(blocks * warpsPerBlock),
      clocks_(agentCount_, Clock(agentCount_)), cells_(blocks) {
    for (int agent = 0; agent < agentCount_; ++agent)
        clocks_[agent][agent] = 1;
}

void RaceChecker::release(int agent, Clock& barrier) {
    join(barrier, clocks_[agent]);
    ++clocks_[agent][agent];
}

void RaceChecker::acquire(int agent, const Clock& barrier) {
    join(clocks_[agent], barrier);
}

void RaceChecker::meet(int rank) {
    Clock all;
    for (int warp = 0; warp < warpsPerBlock_; ++warp)
        release(agentOf(rank, warp), all);
    for (int warp = 0; warp < warpsPerBlock_; ++warp)
        acquire(agentOf(rank, warp), all);
}

void RaceChecker::handToCopies(Touch& touch, int& copies, Clock& barrier) {
    if (copies < 0)
        copies = agentCount_++;
    barrier.resize(std::max<std::size_t>(barrier.size(), copies + 1));
    touch.agent = copies;
    touch.time = ++barrier[copies];
}

std::optional<RaceChecker::Hazard> RaceChecker::check(int issuer, const Touch& touch, int rank,
                                                      std::uint64_t address, std::uint32_t bytes,
                                                      std::uint32_t unaskedBytes) {
    if (address >= kMaxCheckedBytes)
        return std::nullopt;
    const Clock& known = clocks_[issuer];
    const auto unordered = [&](const Touch& earlier) {
        return isUnordered(earlier, touch.agent, known);
    };
    const auto races = [&](const Touch& earlier) {
        const auto deliberate = [](const Touch& each) {
            return isAtomic(each.op) || each.isVolatile;
        };
        return unordered(earlier) && !(deliberate(earlier) && deliberate(touch));
    };

    std::optional<Hazard> hazard;
    std::vector<Cell>& cells = cells_[rank];
    const std::uint64_t end = (address + bytes) >> granuleShift_;
    cells.resize(std::max<std::size_t>(cells.size(), end));
    for (std::uint64_t index = address >> granuleShift_; index < end; ++index) {
        const std::uint64_t start = std::max(index << granuleShift_, address);
        if (unaskedBytes != 0 && (unaskedBytes >> (start - address) & 1) != 0)
            continue;
        Cell& cell = cells[index];
        const Touch* rival = races(cell.write) ? &cell.write : nullptr;
        for (const Touch* read : {&cell.read, &cell.readByAnotherWarp})
            rival = sendsData(touch.op) && races(*read) ? read : rival;
        if (rival != nullptr && !hazard)
            hazard = Hazard{touch, *rival, rank, start};

        if (cell.write.thread < 0 && !touch.mayBeUnwritten &&
            (!sendsData(touch.op) || isAtomic(touch.op)) &&
            std::ranges::none_of(unwrittenReads_,
                                 [&](const Hazard& each) { return each.touch.step == touch.step; }))
            unwrittenReads_.push_back({touch, std::nullopt, rank, index << granuleShift_});
        if (sendsData(touch.op)) {
            std::erase_if(unwrittenReads_, [&](const Hazard& each) {
                return each.rank == rank && each.address >> granuleShift_ == index &&
                       races(each.touch);
            });
            cell.write = touch;
            continue;
        }
        if (unordered(cell.read))
            cell.readByAnotherWarp = cell.read;
        cell.read = touch;
    }
    return hazard;
}

LaneMask RaceChecker::readSafely(const Touch& ofWarp, int rank, const Request& request,
                                 LaneMask lanes) {
    const Clock& known = clocks_[ofWarp.agent];
    const std::span<Cell> all = cells_[rank];
    const std::size_t count = request.bytes >> granuleShift_;
    for (; lanes != 0; lanes &= lanes - 1) {
        const int lane = std::countr_zero(lanes);
        const std::uint64_t first = request.addresses[lane] >> granuleShift_;
        if (first >= all.size() || count > all.size() - first)
            return lanes;
        const std::span<Cell> cells = all.subspan(first, count);
        for (const Cell& cell : cells)
            if (cell.write.thread < 0 || isUnordered(cell.write, ofWarp.agent, known))
                return lanes;
        for (Cell& cell : cells) {
            if (isUnordered(cell.read, ofWarp.agent, known))
                cell.readByAnotherWarp = cell.read;
            cell.read = ofWarp;
            cell.read.thread = ofWarp.thread + lane;
        }
    }
    return 0;
}

std::vector<RaceChecker::Hazard> RaceChecker::takeUnwrittenReads() {
    return std::exchange(unwrittenReads_, {});
}

} // namespace warpscope::ir
