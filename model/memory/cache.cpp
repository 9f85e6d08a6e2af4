#include "model/memory/cache.h"

namespace warpscope {

void Cache::reset(const CacheShape& shape) {
    shape_ = shape;
    if (shape.ways <= 4)
        tags_ = PackedSets<4>(shape);
    else if (shape.ways <= 16)
        tags_ = PackedSets<16>(shape);
    else
        tags_ = LinkedSets(shape);
    writtenBytes_.clear();
    history_.restart(static_cast<std::size_t>(shape.sets) * shape.ways);
}

std::size_t Cache::lineCount() const {
    return std::visit([](const auto& sets) { return sets.lineCount(); }, tags_);
}

TagSlot Cache::find(std::uint64_t address) {
    return std::visit(
        [&](auto& sets) { return sets.lineCount() == 0 ? TagSlot{} : sets.find(address); }, tags_);
}

SectorMask Cache::drop(std::uint64_t address, MissCause cause) {
    const TagSlot slot = find(address);
    if (!slot.present)
        return 0;
    const SectorMask dirty = slot.state->dirty;
    if (dirty != 0)
        prepareWriteBack(slot);
    std::visit([&](auto& sets) { sets.release(address); }, tags_);
    history_.noteDrop(address, cause);
    return dirty;
}

void Cache::markClean(std::uint64_t address, SectorMask sectors) {
    if (const TagSlot slot = find(address); slot.present)
        slot.state->dirty &= ~sectors;
}

SectorMask Cache::completeSectors(std::uint64_t address) {
    const TagSlot slot = find(address);
    if (!slot.present)
        return 0;
    const SectorMask partial = slot.state->partial;
    slot.state->valid |= partial;
    slot.state->partial = 0;
    return partial;
}

SectorMask Cache::sectorsWritten(std::uint32_t number, const LineBytes& wanted) const {
    LineBytes satisfied{};
    for (int sector = 0; sector < kSectorsPerLine; ++sector)
        satisfied[sector] = writtenBytes_[number][sector] | ~wanted[sector];
    return fullSectors(satisfied);
}

SectorMask Cache::mergeBytes(std::uint32_t number, SectorMask partial, const LineBytes& bytes) {
    if (number >= writtenBytes_.size())
        writtenBytes_.resize(lineCount());
    LineBytes& written = writtenBytes_[number];
    if (partial == 0) {
        written = bytes;
        return 0;
    }
    // The masks of sectors that are neither partial nor whole have stayed zero since then.
    for (int sector = 0; sector < kSectorsPerLine; ++sector)
        written[sector] |= bytes[sector];
    return fullSectors(written);
}

void Cache::prepareWriteBack(TagSlot slot) {
    writeBack_.address = *slot.address;
    for (int sector = 0; sector < kSectorsPerLine; ++sector) {
        const bool dirty = (slot.state->dirty >> sector & 1) != 0;
        const bool partial = (slot.state->partial >> sector & 1) != 0;
        writeBack_.bytes[sector] = !dirty    ? 0
                                   : partial ? writtenBytes_[slot.number][sector]
                                             : ~std::uint32_t{0};
    }
}

void Cache::describeEviction(TagSlot victim, const Witness& witness) const {
    if (witness.lookup != nullptr && *victim.address != kNoLine)
        witness.lookup->eviction = {*victim.address, static_cast<SectorMask>(victim.state->dirty),
                                    history_.fetcherOf(*victim.address).value_or(0)};
}

void Cache::describe(const CacheAccess& access, TagSlot slot, SectorMask hit, SectorMask arriving) {
    const std::optional<RequestIndex> fetcher = history_.fetcherOf(access.address);
    LineHistory::Entry& entry = history_.use(access.address, slot.present);
    const SectorMask missing = access.sectors & ~hit;
    const SectorMask lost = missing & entry.everHeld & ~slot.state->partial;
    entry.everHeld |= arriving;
    if (!slot.present)
        entry.fetchedBy = access.witness->request;

    Lookup* lookup = access.witness->lookup;
    if (lookup == nullptr)
        return;
    lookup->asked = access.sectors;
    lookup->hit = hit;
    lookup->set = static_cast<int>(shape_.setOf(access.address));
    lookup->way = static_cast<int>(slot.number % shape_.ways);
    if (slot.present)
        lookup->fetchedBy = fetcher;
    if (missing != 0)
        lookup->cause = lost != 0 ? entry.cause : MissCause::FirstTouch;
}

CachedLine Cache::lineAt(int set, int way) const {
    if (set < 0 || set >= shape_.sets || way < 0 || way >= shape_.ways)
        return {};
    const StoredLine line =
        std::visit([&](const auto& sets) { return sets.lineAt(set, way); }, tags_);
    if (line.address == kNoLine)
        return {};
    return {line.address, static_cast<SectorMask>(line.state.valid | line.state.partial),
            static_cast<SectorMask>(line.state.dirty),
            history_.fetcherOf(line.address).value_or(0)};
}

std::size_t Cache::storageBytes() const {
    return sizeof(Cache) + std::visit([](const auto& sets) { return sets.storageBytes(); }, tags_) +
           writtenBytes_.size() * sizeof(LineBytes) + history_.storageBytes();
}

} // namespace warpscope
