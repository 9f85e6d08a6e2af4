#include "model/memory/linked_sets.h"

namespace warpscope {

WARPSCOPE_NOT_INLINED SetPlace LinkedSets::allocateSet() {
    const int ways = shape_.ways;
    newest_.push_back(static_cast<std::uint16_t>(ways - 1));
    for (int way = 0; way < ways; ++way) {
        Line& line = lines_.emplace_back();
        line.newer = static_cast<std::uint16_t>((way + 1) % ways);
        line.older = static_cast<std::uint16_t>((way + ways - 1) % ways);
    }
    if (lines_.size() > index_.capacity()) {
        index_.reset(2 * lines_.size());
        for (std::uint32_t number = 0; number < lines_.size(); ++number) {
            if (lines_[number].address != kNoLine)
                index_.insert(lines_[number].address, number);
        }
    }
    return static_cast<SetPlace>(newest_.size() - 1);
}

void LinkedSets::demoteNewest(SetPlace place, bool pastEvictFirst) {
    Line* ring = &lines_[numberOf({place})];
    const std::uint16_t way = newest_[place];
    const std::uint16_t runnerUp = ring[way].older;
    ring[way].lasting = false;
    if (!pastEvictFirst && !ring[runnerUp].lasting)
        return;

    // Turning the ring makes it the oldest. Then it may move back to the last lasting line.
    newest_[place] = runnerUp;
    std::uint16_t anchor = ring[way].newer;
    if (pastEvictFirst || ring[anchor].lasting)
        return;
    while (!ring[anchor].lasting)
        anchor = ring[anchor].newer;
    relinkAfter(ring, way, anchor);
}

void LinkedSets::release(TagSlot slot) {
    Line& line = lines_[numberOf(slot)];
    take(slot, line.address);
    demoteNewest(slot.place, true);
    index_.erase(line.address, numberOf(slot));
    line.address = kNoLine;
    line.state = {};
}

std::optional<SetPlace> LinkedSets::placeOfSet(std::uint32_t set) const {
    return places_[set] != kUnused ? std::optional(places_[set]) : std::nullopt;
}

std::size_t LinkedSets::storageBytes() const {
    return places_.size() * sizeof(SetPlace) + newest_.size() * sizeof(std::uint16_t) +
           lines_.size() * sizeof(Line) + index_.storageBytes();
}

} // namespace warpscope
