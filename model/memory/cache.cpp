#include "model/memory/cache.h"

#include <utility>

namespace warpscope {

void Cache::reset(const CacheShape& shape) {
    tags_.reset(shape);
    writtenBytes_.clear();
    history_.restart(static_cast<std::size_t>(shape.sets) * shape.ways);
}

bool Cache::holds(std::uint64_t address) {
    return tags_.lineCount() > 0 && tags_.find(tags_.setFor(address), address) != TagStore::kAbsent;
}

SectorMask Cache::drop(std::uint64_t address, MissCause cause) {
    if (!holds(address))
        return 0;
    TagStore::Set& set = tags_.setFor(address);
    const std::uint32_t number = tags_.find(set, address);
    const SectorMask dirty = tags_[number].dirty;
    if (dirty != 0)
        prepareWriteBack(number);
    tags_.retag(number, TagStore::kEmpty);
    tags_.demote(set, number);
    history_.noteDrop(address, cause);
    return dirty;
}

void Cache::markClean(std::uint64_t address, SectorMask sectors) {
    if (holds(address))
        tags_[tags_.find(tags_.setFor(address), address)].dirty &= ~sectors;
}

SectorMask Cache::completeSectors(std::uint64_t address) {
    const std::uint32_t number = tags_.find(tags_.setFor(address), address);
    if (number == TagStore::kAbsent)
        return 0;
    TagStore::Line& line = tags_[number];
    line.valid |= line.partial;
    return std::exchange(line.partial, 0);
}

SectorMask Cache::writtenSectorsCovering(std::uint32_t number, const CacheAccess& access) {
    LineBytes satisfied{};
    for (int sector = 0; sector < kSectorsPerLine; ++sector)
        satisfied[sector] = writtenBytes_[number][sector] | ~(*access.bytes)[sector];
    return access.sectors & tags_[number].partial & fullSectors(satisfied);
}

void Cache::mergeBytes(std::uint32_t number, const CacheAccess& access) {
    if (number >= writtenBytes_.size())
        writtenBytes_.resize(tags_.lineCount());
    TagStore::Line& line = tags_[number];
    LineBytes& written = writtenBytes_[number];
    for (int sector = 0; sector < kSectorsPerLine; ++sector) {
        const std::uint32_t earlier = (line.partial >> sector & 1) != 0 ? written[sector] : 0;
        written[sector] = earlier | (*access.bytes)[sector];
    }
    line.valid |= fullSectors(written);
    line.partial |= access.sectors;
}

void Cache::prepareWriteBack(std::uint32_t number) {
    const TagStore::Line& line = tags_[number];
    writeBack_.address = line.address;
    for (int sector = 0; sector < kSectorsPerLine; ++sector)
        writeBack_.bytes[sector] = (line.dirty >> sector & 1) != 0 ? ~std::uint32_t{0} : 0;
    forEachLane(line.partial,
                [&](int sector) { writeBack_.bytes[sector] &= writtenBytes_[number][sector]; });
}

void Cache::describeEviction(const TagStore::Line& victim, const Witness& witness) const {
    if (witness.lookup != nullptr && victim.address != TagStore::kEmpty)
        witness.lookup->eviction = {victim.address, victim.dirty,
                                    history_.fetcherOf(victim.address).value_or(0)};
}

void Cache::describe(const CacheAccess& access, Place place, CacheResult result,
                     SectorMask arriving) {
    const std::optional<RequestIndex> fetcher = history_.fetcherOf(access.address);
    LineHistory::Entry& entry = history_.use(access.address, place.wasPresent);
    const SectorMask missing = access.sectors & ~result.hit;
    const SectorMask lost = missing & entry.everHeld & ~tags_[place.number].partial;
    entry.everHeld |= arriving;
    if (!place.wasPresent)
        entry.fetchedBy = access.witness->request;

    Lookup* lookup = access.witness->lookup;
    if (lookup == nullptr)
        return;
    lookup->asked = access.sectors;
    lookup->hit = result.hit;
    lookup->set = static_cast<int>(shape().setOf(access.address));
    lookup->way = static_cast<int>(place.way);
    if (place.wasPresent)
        lookup->fetchedBy = fetcher;
    if (missing != 0)
        lookup->cause = lost != 0 ? entry.cause : MissCause::FirstTouch;
}

CachedLine Cache::lineAt(int set, int way) const {
    const TagStore::Line line = tags_.lineAt(set, way);
    if (line.address == TagStore::kEmpty)
        return {};
    return {line.address, static_cast<SectorMask>(line.valid | line.partial), line.dirty,
            history_.fetcherOf(line.address).value_or(0)};
}

std::size_t Cache::storageBytes() const {
    return sizeof(Cache) + tags_.storageBytes() + writtenBytes_.size() * sizeof(LineBytes) +
           history_.storageBytes();
}

} // namespace warpscope
