#include "model/memory/cache.h"

namespace warpscope {

void Cache::reset(const CacheShape& shape) {
    if (shape == shape_ && lineCount() == 0) // As most are, in a trace of many small launches.
        return;
    shape_ = shape;
    if (shape.ways <= 4)
        tags_ = PackedSets<4>(shape);
    else if (shape.ways <= 16)
        tags_ = PackedSets<16>(shape);
    else
        tags_ = LinkedSets(shape);
    writtenBytes_.clear();
    fetchers_.clear();
}

std::size_t Cache::lineCount() const {
    return std::visit([](const auto& sets) { return sets.lineCount(); }, tags_);
}

Cache::HeldLine Cache::find(std::uint64_t address) {
    return withTags([&](auto& sets) {
        if (sets.lineCount() == 0)
            return HeldLine{};
        const TagSlot slot = sets.probe(sets.locate(address), address);
        return HeldLine{slot, slot.present ? &sets.stateAt(slot) : nullptr};
    });
}

WARPSCOPE_NOT_INLINED void Cache::expectPartialWrite(SetPlace place, std::uint64_t address) {
    const std::size_t number =
        numberOf(withTags([&](auto& sets) { return sets.probe(place, address); }));
    if (number < writtenBytes_.size())
        prefetch(writtenBytes_[number]);
}

inline Cache::HeldLine Cache::claim(const CacheAccess& access, CacheResult& result) {
    return withTags([&](auto& sets) {
        const TagSlot slot = sets.probe(access.place, access.address);
        LineState& state = sets.stateAt(slot);
        if (!slot.present) {
            result.writtenBack = state.dirty();
            if (access.wantsWriteBack && state.dirty() != 0)
                prepareWriteBack(slot, sets.addressAt(slot), state);
            if (access.witness != nullptr && access.witness->lookup != nullptr &&
                sets.addressAt(slot) != kNoLine)
                access.witness->lookup->eviction = {
                    sets.addressAt(slot), static_cast<SectorMask>(state.dirty()), fetcherOf(slot)};
            state = {};
        }
        sets.take(slot, access.address);
        if (access.evictFirst)
            sets.demote(slot);
        return HeldLine{slot, &state};
    });
}

WARPSCOPE_INLINE_CALLEES CacheResult Cache::read(const CacheAccess& access, unsigned fill) {
    CacheResult result;
    const HeldLine line = claim(access, result);
    const LineState state = *line.state;
    result.hit = access.sectors & state.valid();
    if ((access.sectors & state.partial()) != 0 && access.bytes != nullptr)
        result.hit |= state.partial() & sectorsWritten(line.slot, *access.bytes) & access.sectors;
    result.fetched = result.hit == access.sectors ? 0 : fill & ~(state.valid() | result.hit);
    if (access.witness != nullptr)
        describe(access, line, result.hit, result.fetched);
    *line.state = {state.valid() | result.fetched, state.partial() & ~result.fetched,
                   state.dirty() | (access.leavesDirty ? access.sectors : 0)};
    return result;
}

WARPSCOPE_INLINE_CALLEES CacheResult Cache::write(const CacheAccess& access) {
    CacheResult result;
    const HeldLine line = claim(access, result);
    const LineState state = *line.state;
    result.hit = access.sectors & (state.valid() | state.partial());
    if (access.witness != nullptr)
        describe(access, line, result.hit, access.sectors);
    unsigned valid = state.valid() | fullSectors(*access.bytes);
    if ((access.sectors & ~valid) != 0) {
        result.becamePartial = state.partial() == 0;
        valid |= mergeBytes(line.slot, state.partial(), *access.bytes);
    }
    *line.state = {valid, (state.partial() | access.sectors) & ~valid,
                   state.dirty() | (access.leavesDirty ? access.sectors : 0)};
    return result;
}

unsigned Cache::drop(std::uint64_t address, MissCause cause, const Witness* witness) {
    const HeldLine line = find(address);
    if (line.state == nullptr)
        return 0;
    const unsigned dirty = line.state->dirty();
    if (dirty != 0)
        prepareWriteBack(line.slot, address, *line.state);
    withTags([&](auto& sets) { sets.release(line.slot); });
    if (witness != nullptr && witness->history != nullptr)
        witness->history->noteDrop(address, cause);
    return dirty;
}

void Cache::markClean(std::uint64_t address, unsigned sectors) {
    if (LineState* state = find(address).state)
        *state = {state->valid(), state->partial(), state->dirty() & ~sectors};
}

unsigned Cache::completeSectors(std::uint64_t address) {
    LineState* state = find(address).state;
    if (state == nullptr)
        return 0;
    const unsigned partial = state->partial();
    *state = {state->valid() | partial, 0, state->dirty()};
    return partial;
}

unsigned Cache::sectorsWritten(TagSlot slot, const LineBytes& wanted) const {
    LineBytes satisfied{};
    for (int sector = 0; sector < kSectorsPerLine; ++sector)
        satisfied[sector] = writtenBytes_[numberOf(slot)][sector] | ~wanted[sector];
    return fullSectors(satisfied);
}

inline unsigned Cache::mergeBytes(TagSlot slot, unsigned partial, const LineBytes& bytes) {
    if (numberOf(slot) >= writtenBytes_.size())
        writtenBytes_.resize(lineCount());
    LineBytes& written = writtenBytes_[numberOf(slot)];
    if (partial == 0) {
        written = bytes;
        return 0;
    }
    // The masks of sectors that are neither partial nor whole have stayed zero since then.
    for (int sector = 0; sector < kSectorsPerLine; ++sector)
        written[sector] |= bytes[sector];
    return fullSectors(written);
}

WARPSCOPE_NOT_INLINED void Cache::prepareWriteBack(TagSlot slot, std::uint64_t address,
                                                   LineState state) {
    writeBack_.address = address;
    for (int sector = 0; sector < kSectorsPerLine; ++sector) {
        const bool dirty = (state.dirty() >> sector & 1) != 0;
        const bool partial = (state.partial() >> sector & 1) != 0;
        writeBack_.bytes[sector] = !dirty    ? 0
                                   : partial ? writtenBytes_[numberOf(slot)][sector]
                                             : ~std::uint32_t{0};
    }
}

RequestIndex Cache::fetcherOf(TagSlot slot) const {
    return numberOf(slot) < fetchers_.size() ? fetchers_[numberOf(slot)] : 0;
}

WARPSCOPE_NOT_INLINED void Cache::describe(const CacheAccess& access, HeldLine line, unsigned hit,
                                           unsigned arriving) {
    const Witness& witness = *access.witness;
    if (numberOf(line.slot) >= fetchers_.size())
        fetchers_.resize(lineCount());
    if (!line.slot.present)
        fetchers_[numberOf(line.slot)] = witness.request;

    MissCause cause = MissCause::None;
    if (witness.history != nullptr) {
        LineHistory::Entry& entry = witness.history->use(access.address, line.slot.present);
        const unsigned missing = access.sectors & ~hit;
        const unsigned lost = missing & entry.everHeld & ~line.state->partial();
        entry.everHeld |= arriving;
        if (missing != 0)
            cause = lost != 0 ? entry.cause : MissCause::FirstTouch;
    }

    Lookup* lookup = witness.lookup;
    if (lookup == nullptr)
        return;
    lookup->asked = static_cast<SectorMask>(access.sectors);
    lookup->hit = static_cast<SectorMask>(hit);
    lookup->cause = cause;
    lookup->set = static_cast<int>(shape_.setOf(access.address));
    lookup->way = static_cast<int>(line.slot.way);
    if (line.slot.present)
        lookup->fetchedBy = fetcherOf(line.slot);
}

CachedLine Cache::lineAt(int set, int way) const {
    if (set < 0 || set >= shape_.sets || way < 0 || way >= shape_.ways)
        return {};
    const auto lineIn = [&](const auto& sets) -> CachedLine {
        const std::optional<SetPlace> place = sets.placeOfSet(set);
        const TagSlot slot{place.value_or(0), static_cast<unsigned>(way)};
        if (!place || sets.addressAt(slot) == kNoLine)
            return {};
        const LineState state = sets.stateAt(slot);
        return {sets.addressAt(slot), static_cast<SectorMask>(state.valid() | state.partial()),
                static_cast<SectorMask>(state.dirty()), fetcherOf(slot)};
    };
    return std::visit(lineIn, tags_);
}

std::size_t Cache::storageBytes() const {
    return sizeof(Cache) + std::visit([](const auto& sets) { return sets.storageBytes(); }, tags_) +
           writtenBytes_.size() * sizeof(LineBytes) + fetchers_.size() * sizeof(RequestIndex);
}

} // namespace warpscope
