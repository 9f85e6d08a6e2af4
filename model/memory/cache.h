#pragma once

// One sectored cache, be it L1, L2, the read-only or the constant cache. Reads and writes are
// inline because every request takes them.

#include "model/memory/line_history.h"
#include "model/memory/linked_sets.h"
#include "model/memory/packed_sets.h"
#include "model/memory/sectors.h"

#include <variant>

namespace warpscope {

struct CachedLine {
    std::uint64_t address = 0;
    SectorMask valid = 0; ///< None for an empty way. It includes sectors written in part.
    SectorMask dirty = 0;
    RequestIndex fetchedBy = 0;
};

/// Asks a cache to keep its history and to describe one lookup.
struct Witness {
    RequestIndex request = 0;
    Lookup* lookup = nullptr;
};

struct CacheAccess {
    std::uint64_t address = 0;
    const LineBytes* bytes = nullptr; ///< Wanted or written. Without them, whole sectors.
    SectorMask sectors = 0;
    bool evictFirst = false;
    bool leavesDirty = false;
    const Witness* witness = nullptr;
    bool wantsWriteBack = true; ///< Else only the victim's dirty sectors are told.
};

struct CacheResult {
    SectorMask hit = 0;
    SectorMask fetched = 0;     ///< From the level below.
    SectorMask writtenBack = 0; ///< Of the line that made room. See Cache::lastWriteBack.
    bool becamePartial = false; ///< The line had no partly written sector, and now has.
};

struct WriteBack {
    std::uint64_t address = 0;
    LineBytes bytes{};
};

class Cache {
public:
    /// Empties it without writing anything back.
    void reset(const CacheShape& shape);
    const CacheShape& shape() const { return shape_; }

    /// A miss fetches every sector of `fill` that neither hit nor is here whole.
    CacheResult read(const CacheAccess& access, SectorMask fill) {
        CacheResult result;
        const TagSlot slot = claim(access, result);
        LineState state = *slot.state;
        result.hit = access.sectors & state.valid;
        if ((access.sectors & state.partial) != 0 && access.bytes != nullptr) [[unlikely]]
            result.hit |=
                state.partial & sectorsWritten(slot.number, *access.bytes) & access.sectors;
        result.fetched = result.hit == access.sectors ? 0 : fill & ~(state.valid | result.hit);
        if (access.witness != nullptr) [[unlikely]]
            describe(access, slot, result.hit, result.fetched);
        state.valid |= result.fetched;
        state.partial &= ~result.fetched;
        state.dirty |= access.leavesDirty ? access.sectors : 0;
        *slot.state = state;
        return result;
    }

    /// Never fetches: a sector written in part keeps a mask of its bytes.
    CacheResult write(const CacheAccess& access) {
        CacheResult result;
        const TagSlot slot = claim(access, result);
        LineState state = *slot.state;
        result.hit = access.sectors & (state.valid | state.partial);
        if (access.witness != nullptr) [[unlikely]]
            describe(access, slot, result.hit, access.sectors);
        state.valid |= fullSectors(*access.bytes);
        if ((access.sectors & ~state.valid) != 0) {
            result.becamePartial = state.partial == 0;
            state.valid |= mergeBytes(slot.number, state.partial, *access.bytes);
        }
        state.partial = (state.partial | access.sectors) & ~state.valid;
        state.dirty |= access.leavesDirty ? access.sectors : 0;
        *slot.state = state;
        return result;
    }

    /// Says that the line will be wanted soon. It changes no result.
    void prefetch(std::uint64_t address) {
        if (auto* sets = std::get_if<PackedSets<16>>(&tags_))
            sets->prefetch(address);
    }

    bool holds(std::uint64_t address) { return find(address).present; }
    /// Removes the line if it is here, and returns the sectors to write back.
    SectorMask drop(std::uint64_t address, MissCause cause);
    /// Their data will not be wanted again, so it need not be written back.
    void markClean(std::uint64_t address, SectorMask sectors);
    /// Fetches the rest of the line's partly written sectors, and returns them.
    SectorMask completeSectors(std::uint64_t address);

    const WriteBack& lastWriteBack() const { return writeBack_; }
    CachedLine lineAt(int set, int way) const;
    std::size_t storageBytes() const;

private:
    /// Finds the line, or makes room for it.
    TagSlot claim(const CacheAccess& access, CacheResult& result) {
        const TagSlot slot = std::visit(
            [&](auto& sets) { return sets.claim(access.address, access.evictFirst); }, tags_);
        if (slot.present)
            return slot;
        result.writtenBack = slot.state->dirty;
        if (access.witness != nullptr) [[unlikely]]
            describeEviction(slot, *access.witness);
        if (result.writtenBack != 0 && access.wantsWriteBack)
            prepareWriteBack(slot);
        *slot.address = access.address;
        *slot.state = {};
        return slot;
    }

    TagSlot find(std::uint64_t address);
    std::size_t lineCount() const;
    /// Those in which every wanted byte has been written.
    SectorMask sectorsWritten(std::uint32_t number, const LineBytes& wanted) const;
    /// Returns the sectors that are now whole.
    SectorMask mergeBytes(std::uint32_t number, SectorMask partial, const LineBytes& bytes);
    void prepareWriteBack(TagSlot slot);
    void describeEviction(TagSlot victim, const Witness& witness) const;
    void describe(const CacheAccess& access, TagSlot slot, SectorMask hit, SectorMask arriving);

    std::variant<PackedSets<4>, PackedSets<16>, LinkedSets> tags_;
    CacheShape shape_;
    std::vector<LineBytes> writtenBytes_; ///< By slot number, for its partial sectors.
    WriteBack writeBack_;
    LineHistory history_;
};

} // namespace warpscope
