#pragma once

// One sectored cache, be it L1, L2, the read-only or the constant cache. Reads and writes are
// inline because every request takes them.

#include "model/memory/line_history.h"
#include "model/memory/sectors.h"
#include "model/memory/tag_store.h"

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
    const CacheShape& shape() const { return tags_.shape(); }

    /// A miss fetches every sector of `fill` that neither hit nor is here whole.
    CacheResult read(const CacheAccess& access, SectorMask fill) {
        CacheResult result;
        const Place place = claim(access, result);
        TagStore::Line& line = tags_[place.number];
        result.hit = heldSectors(place.number, access);
        if (result.hit != access.sectors)
            result.fetched = fill & ~(line.valid | result.hit);
        if (access.witness != nullptr)
            describe(access, place, result, result.fetched);
        line.valid |= result.fetched;
        line.partial &= ~result.fetched;
        line.dirty |= access.leavesDirty ? access.sectors : 0;
        return result;
    }

    /// Never fetches: a sector written in part keeps a mask of its bytes.
    CacheResult write(const CacheAccess& access) {
        CacheResult result;
        const Place place = claim(access, result);
        TagStore::Line& line = tags_[place.number];
        result.hit = access.sectors & (line.valid | line.partial);
        if (access.witness != nullptr)
            describe(access, place, result, access.sectors);
        line.valid |= fullSectors(*access.bytes);
        if ((access.sectors & ~line.valid) != 0) {
            result.becamePartial = line.partial == 0;
            mergeBytes(place.number, access);
        }
        line.partial &= ~line.valid;
        line.dirty |= access.leavesDirty ? access.sectors : 0;
        return result;
    }

    bool holds(std::uint64_t address);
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
    struct Place {
        std::uint32_t number;
        std::uint32_t way;
        bool wasPresent;
    };

    /// Finds the line, or makes room for it.
    Place claim(const CacheAccess& access, CacheResult& result) {
        TagStore::Set& set = tags_.setFor(access.address);
        std::uint32_t number = tags_.find(set, access.address);
        const bool present = number != TagStore::kAbsent;
        if (!present) {
            number = tags_.oldestIn(set);
            result.writtenBack = tags_[number].dirty;
            if (result.writtenBack != 0)
                prepareWriteBack(number);
            if (access.witness != nullptr)
                describeEviction(tags_[number], *access.witness);
            tags_.retag(number, access.address);
        }
        if (access.evictFirst)
            tags_.demote(set, number);
        else
            tags_.promote(set, number);
        return {number, number - set.firstLine, present};
    }

    SectorMask heldSectors(std::uint32_t number, const CacheAccess& access) {
        const TagStore::Line& line = tags_[number];
        const SectorMask whole = access.sectors & line.valid;
        if ((access.sectors & line.partial) == 0 || access.bytes == nullptr)
            return whole;
        return whole | writtenSectorsCovering(number, access);
    }

    SectorMask writtenSectorsCovering(std::uint32_t number, const CacheAccess& access);
    void mergeBytes(std::uint32_t number, const CacheAccess& access);
    void prepareWriteBack(std::uint32_t number);
    void describeEviction(const TagStore::Line& victim, const Witness& witness) const;
    void describe(const CacheAccess& access, Place place, CacheResult result, SectorMask arriving);

    TagStore tags_;
    std::vector<LineBytes> writtenBytes_; ///< By line number, for its partial sectors.
    WriteBack writeBack_;
    LineHistory history_;
};

} // namespace warpscope
