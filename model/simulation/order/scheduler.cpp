#include "model/simulation/order/scheduler.h"

#include <algorithm>

namespace warpscope {

Scheduler::Scheduler(const Machine& machine, int smCount, int blocksPerSm, int warpsPerBlock,
                     SlotMaker makeSlot)
    : policy_(machine.scheduler), l2LinesPerTurn_(machine.gpu->order.l2LinesPerTurn),
      scatteredLines_(machine.gpu->order.scatteredLines),
      crowdedWarps_(machine.gpu->order.crowdedWarps),
      longestBurst_(machine.gpu->order.longestBurst),
      warpsPerBlock_(std::clamp(warpsPerBlock, 1, 64)), makeSlot_(std::move(makeSlot)),
      sms_(smCount) {
    blocksPerSm = std::clamp(blocksPerSm, 1, 64 / warpsPerBlock_);
    for (int warpSlot = 0; warpSlot < blocksPerSm * warpsPerBlock_; ++warpSlot)
        seats_.push_back({static_cast<std::uint8_t>(warpSlot / warpsPerBlock_),
                          static_cast<std::uint8_t>(warpSlot % warpsPerBlock_)});
    for (int sm = 0; sm < smCount; ++sm) {
        sms_[sm].residents.resize(blocksPerSm);
        sms_[sm].randomState = sm;
    }
}

const std::vector<int>& Scheduler::dealBlocks() {
    const auto smCount = static_cast<int>(sms_.size());
    for (bool dealt = true; dealt && blocksLeft_;) {
        dealt = false;
        for (int sm = 0; sm < smCount && blocksLeft_; ++sm)
            dealt |= startBlock(sm);
    }
    busySms_.clear();
    for (int sm = 0; sm < smCount; ++sm)
        if (sms_[sm].ready != 0)
            busySms_.push_back(sm);
    if (!blocksLeft_)
        shareOutTurns();
    return busySms_;
}

void Scheduler::shareOutTurns() {
    const auto blocksOn = [&](int sm) {
        const std::vector<Resident>& residents = sms_[sm].residents;
        return static_cast<int>(std::ssize(residents) -
                                std::ranges::count(residents, WarpSet{0}, &Resident::live));
    };
    int most = 1;
    for (const int sm : busySms_)
        most = std::max(most, blocksOn(sm));
    for (const int sm : busySms_)
        sms_[sm].eventsPerTurn = kEventsPerTurn * blocksOn(sm) / most;
}

bool Scheduler::startBlock(int smNumber) {
    Sm& sm = sms_[smNumber];
    const auto free = std::ranges::find(sm.residents, WarpSet{0}, &Resident::live);
    if (free == sm.residents.end())
        return false;
    if (!free->slot) {
        free->slot = makeSlot_(smNumber);
        free->executor = dynamic_cast<ir::BlockExecutor*>(free->slot.get());
    }
    const std::optional<std::uint64_t> block = free->slot->startNextBlock();
    blocksLeft_ = block.has_value();
    if (!block)
        return false;
    free->block = *block;
    free->barriersPassed = 0;
    free->live = ~WarpSet{0} >> (64 - warpsPerBlock_)
                                    << (free - sm.residents.begin()) * warpsPerBlock_;
    sm.ready |= free->live;
    return true;
}

int Scheduler::pickAtRandom(Sm& sm) {
    // Knuth's MMIX generator: the standard distributions differ between libraries.
    sm.randomState = sm.randomState * 6364136223846793005 + 1442695040888963407;
    WarpSet candidates = sm.ready;
    for (auto skip = (sm.randomState >> 33) % std::popcount(candidates); skip > 0; --skip)
        candidates &= candidates - 1;
    return std::countr_zero(candidates);
}

void Scheduler::setAside(Sm& sm, int warpSlot, WarpEvent event) const {
    Resident& resident = sm.residents[seats_[warpSlot].resident];
    sm.ready &= ~(WarpSet{1} << warpSlot);
    if (event == WarpEvent::Finished)
        resident.live &= ~(WarpSet{1} << warpSlot);
    if (resident.live == 0 || (sm.ready & resident.live) != 0)
        return;
    resident.slot->releaseBarrier();
    ++resident.barriersPassed;
    sm.ready |= resident.live;
}

} // namespace warpscope
