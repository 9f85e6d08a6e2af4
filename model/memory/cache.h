#pragma once

// One sectored cache, be it L1, L2, the read-only or the constant cache.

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

/// Asks a cache to remember who fetched a line, and to describe one lookup.
struct Witness {
    RequestIndex request = 0;
    Lookup* lookup = nullptr;
    LineHistory* history = nullptr; ///< Without it, a miss is given no cause.
};

struct CacheAccess {
    std::uint64_t address = 0;
    SetPlace place = 0;
    const LineBytes* bytes = nullptr; ///< Wanted or written. Without them, whole sectors.
    unsigned sectors = 0;
    bool evictFirst = false;
    bool leavesDirty = false;
    const Witness* witness = nullptr;
    bool wantsWriteBack = true; ///< Else only the victim's dirty sectors are told.
};

/// Masks of sectors.
struct CacheResult {
    unsigned hit = 0;
    unsigned fetched = 0;       ///< From the level below.
    unsigned writtenBack = 0;   ///< Of the line that made room. See Cache::lastWriteBack.
    bool becamePartial = false; ///< The line had no partly written sector, and now has.
};

struct WriteBack {
    std::uint64_t address = 0;
    LineBytes bytes{};
};

class alignas(kHostLineBytes) Cache {
public:
    /// Calls `use` with the store of the tags. It is std::visit in a form that compilers inline.
    template <typename Use>
    auto withTags(Use use) {
        if (auto* few = std::get_if<PackedSets<4>>(&tags_))
            return use(*few);
        if (auto* more = std::get_if<PackedSets<16>>(&tags_))
            return use(*more);
        return use(*std::get_if<LinkedSets>(&tags_));
    }

    /// Empties it without writing anything back.
    void reset(const CacheShape& shape);
    const CacheShape& shape() const { return shape_; }

    /// For CacheAccess::place. Asking well before the access hides the host's own cache misses.
    SetPlace locate(std::uint64_t address) {
        return withTags([address](auto& sets) { return sets.locate(address); });
    }

    /// Starts to fetch, for the host, what a write to part of a sector will need. The tags should
    /// have arrived.
    void expectPartialWrite(SetPlace place, std::uint64_t address);

    /// A miss fetches every sector of `fill` that neither hit nor is here whole.
    CacheResult read(const CacheAccess& access, unsigned fill);
    /// Never fetches: a sector written in part keeps a mask of its bytes.
    CacheResult write(const CacheAccess& access);

    bool holds(std::uint64_t address) { return find(address).state != nullptr; }
    /// Removes the line if it is here, and returns the sectors to write back.
    unsigned drop(std::uint64_t address, MissCause cause, const Witness* witness);
    /// Their data will not be wanted again, so it need not be written back.
    void markClean(std::uint64_t address, unsigned sectors);
    /// Fetches the rest of the line's partly written sectors, and returns them.
    unsigned completeSectors(std::uint64_t address);

    const WriteBack& lastWriteBack() const { return writeBack_; }
    CachedLine lineAt(int set, int way) const;
    std::size_t storageBytes() const;

    /// Lists what a copy in a web worker needs: see app/crossing.
    template <typename Archive>
    void serialize(Archive& archive) {
        archive(tags_, shape_, writtenBytes_, fetchers_, writeBack_);
    }

private:
    struct HeldLine {
        TagSlot slot;
        LineState* state = nullptr;
    };

    /// Finds the line, or makes room for it.
    inline HeldLine claim(const CacheAccess& access, CacheResult& result);
    /// It has no state if it is absent.
    HeldLine find(std::uint64_t address);
    std::size_t numberOf(TagSlot slot) const { return slot.place * shape_.ways + slot.way; }
    std::size_t lineCount() const;
    /// Those in which every wanted byte has been written.
    unsigned sectorsWritten(TagSlot slot, const LineBytes& wanted) const;
    /// Returns the sectors that are now whole.
    inline unsigned mergeBytes(TagSlot slot, unsigned partial, const LineBytes& bytes);
    void prepareWriteBack(TagSlot slot, std::uint64_t address, LineState state);
    RequestIndex fetcherOf(TagSlot slot) const;
    void describe(const CacheAccess& access, HeldLine line, unsigned hit, unsigned arriving);

    std::variant<PackedSets<4>, PackedSets<16>, LinkedSets> tags_;
    CacheShape shape_;
    std::vector<LineBytes> writtenBytes_; ///< By slot number, for its partial sectors.
    std::vector<RequestIndex> fetchers_;  ///< By slot number, as far as witnesses have seen.
    WriteBack writeBack_;
};

} // namespace warpscope
