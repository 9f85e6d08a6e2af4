#include "model/memory/tag_store.h"

namespace warpscope {

void TagStore::reset(const CacheShape& shape) {
    shape_ = shape;
    sets_.clear();
    lines_.clear();
    fingerprints_.clear();
}

void TagStore::allocateSets() {
    sets_.resize(shape_.sets);
    if (indexed())
        index_.reset(static_cast<std::size_t>(shape_.sets) * shape_.ways);
}

void TagStore::allocateWays(Set& set) {
    const int ways = shape_.ways;
    set.firstLine = static_cast<std::uint32_t>(lines_.size());
    set.newest = static_cast<std::uint16_t>(ways - 1);
    lines_.resize(lines_.size() + ways);
    for (int way = 0; way < ways; ++way) {
        Line& line = lines_[set.firstLine + way];
        line.newer = static_cast<std::uint16_t>(way == ways - 1 ? 0 : way + 1);
        line.older = static_cast<std::uint16_t>(way == 0 ? ways - 1 : way - 1);
    }
    if (!indexed())
        fingerprints_.resize(lines_.size() + kScanWidth);
}

void TagStore::demote(Set& set, std::uint32_t number) {
    promote(set, number);
    Line* ring = &lines_[set.firstLine];
    const std::uint16_t way = set.newest;
    const std::uint16_t runnerUp = ring[way].older;
    const bool empty = ring[way].address == kEmpty;
    ring[way].evictFirst = true;
    if (!empty && ring[runnerUp].evictFirst)
        return;

    // Turning the ring makes it the oldest. Then it passes the others that go first.
    set.newest = runnerUp;
    std::uint16_t anchor = ring[way].newer;
    if (empty || !ring[anchor].evictFirst)
        return;
    while (ring[anchor].evictFirst)
        anchor = ring[anchor].newer;
    relinkAfter(ring, way, anchor);
}

TagStore::Line TagStore::lineAt(int set, int way) const {
    if (set < 0 || set >= static_cast<int>(sets_.size()) || way < 0 || way >= shape_.ways ||
        sets_[set].firstLine == kAbsent)
        return {};
    return lines_[sets_[set].firstLine + way];
}

std::size_t TagStore::storageBytes() const {
    return sets_.size() * sizeof(Set) + lines_.size() * sizeof(Line) + fingerprints_.size() +
           index_.storageBytes();
}

} // namespace warpscope
