#include "model/memory/linked_sets.h"

namespace warpscope {

void LinkedSets::allocate(Set& set) {
    const int ways = shape_.ways;
    set.firstLine = static_cast<std::uint32_t>(lines_.size());
    set.newest = static_cast<std::uint16_t>(ways - 1);
    for (int way = 0; way < ways; ++way) {
        Line& line = lines_.emplace_back();
        line.newer = static_cast<std::uint16_t>((way + 1) % ways);
        line.older = static_cast<std::uint16_t>((way + ways - 1) % ways);
    }
    if (lines_.size() <= index_.capacity())
        return;
    index_.reset(2 * lines_.size());
    for (std::uint32_t number = 0; number < set.firstLine; ++number) {
        if (lines_[number].address != kNoLine)
            index_.insert(lines_[number].address, number);
    }
}

inline LinkedSets::Set& LinkedSets::setFor(std::uint64_t address) {
    if (sets_.empty())
        sets_.resize(shape_.sets);
    Set& set = sets_[shape_.setOf(address)];
    if (set.firstLine == LineIndex::kNone)
        allocate(set);
    return set;
}

inline void LinkedSets::promote(Set& set, std::uint32_t number) {
    lines_[number].lasting = true;
    makeNewest(&lines_[set.firstLine], static_cast<std::uint16_t>(number - set.firstLine),
               set.newest);
}

void LinkedSets::demoteNewest(Set& set, bool pastEvictFirst) {
    Line* ring = &lines_[set.firstLine];
    const std::uint16_t way = set.newest;
    const std::uint16_t runnerUp = ring[way].older;
    ring[way].lasting = false;
    if (!pastEvictFirst && !ring[runnerUp].lasting)
        return;

    // Turning the ring makes it the oldest. Then it may move back to the last lasting line.
    set.newest = runnerUp;
    std::uint16_t anchor = ring[way].newer;
    if (pastEvictFirst || ring[anchor].lasting)
        return;
    while (!ring[anchor].lasting)
        anchor = ring[anchor].newer;
    relinkAfter(ring, way, anchor);
}

TagSlot LinkedSets::find(std::uint64_t address) {
    const std::uint32_t number = index_.find(address, lines_);
    if (number == LineIndex::kNone)
        return {};
    return {&lines_[number].address, &lines_[number].state, number, true};
}

TagSlot LinkedSets::claim(std::uint64_t address, bool evictFirst) {
    Set& set = setFor(address);
    std::uint32_t number = index_.find(address, lines_);
    const bool present = number != LineIndex::kNone;
    if (!present) {
        number = set.firstLine + lines_[set.firstLine + set.newest].newer;
        if (lines_[number].address != kNoLine)
            index_.erase(lines_[number].address, number);
        index_.insert(address, number);
    }
    promote(set, number);
    if (evictFirst)
        demoteNewest(set, false);
    return {&lines_[number].address, &lines_[number].state, number, present};
}

void LinkedSets::release(std::uint64_t address) {
    Set& set = setFor(address);
    const std::uint32_t number = index_.find(address, lines_);
    index_.erase(address, number);
    lines_[number].address = kNoLine;
    lines_[number].state = {};
    promote(set, number);
    demoteNewest(set, true);
}

StoredLine LinkedSets::lineAt(std::uint32_t set, int way) const {
    if (sets_.empty() || sets_[set].firstLine == LineIndex::kNone)
        return {};
    const Line& line = lines_[sets_[set].firstLine + way];
    return {line.address, line.state};
}

std::size_t LinkedSets::storageBytes() const {
    return sets_.size() * sizeof(Set) + lines_.size() * sizeof(Line) + index_.storageBytes();
}

} // namespace warpscope
