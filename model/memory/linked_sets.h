#pragma once

// Tags for a cache of any number of ways: a hash table finds a line, and each set's ways form a
// ring from the newest to the oldest. See tag_store.h.

#include "model/memory/tag_store.h"

namespace warpscope {

class LinkedSets {
public:
    LinkedSets() = default;
    explicit LinkedSets(const CacheShape& shape) : shape_(shape), places_(shape.sets, kUnused) {}

    SetPlace locate(std::uint64_t address) {
        SetPlace& place = places_[shape_.setOf(address)];
        if (place == kUnused) [[unlikely]]
            place = allocateSet();
        index_.prefetchFor(address);
        return place;
    }

    TagSlot probe(SetPlace place, std::uint64_t address) const {
        const std::uint32_t number = index_.find(address, lines_);
        if (number != LineIndex::kNone)
            return {place, number - numberOf({place}), true};
        return {place, lines_[numberOf({place, newest_[place]})].newer, false};
    }

    void take(TagSlot slot, std::uint64_t address) {
        const std::uint32_t number = numberOf(slot);
        Line& line = lines_[number];
        if (!slot.present) {
            if (line.address != kNoLine)
                index_.erase(line.address, number);
            index_.insert(address, number);
            line.address = address;
        }
        line.lasting = true;
        makeNewest(&lines_[numberOf({slot.place})], static_cast<std::uint16_t>(slot.way),
                   newest_[slot.place]);
    }

    void demote(TagSlot slot) { demoteNewest(slot.place, false); }
    void release(TagSlot slot);

    LineState& stateAt(TagSlot slot) { return lines_[numberOf(slot)].state; }
    LineState stateAt(TagSlot slot) const { return lines_[numberOf(slot)].state; }
    std::uint64_t addressAt(TagSlot slot) const { return lines_[numberOf(slot)].address; }
    std::optional<SetPlace> placeOfSet(std::uint32_t set) const;

    std::size_t lineCount() const { return lines_.size(); }
    std::size_t storageBytes() const;

    /// Lists what a copy in a web worker needs: see app/crossing.
    template <typename Archive>
    void serialize(Archive& archive) {
        archive(shape_, places_, newest_, lines_, index_);
    }

private:
    static constexpr SetPlace kUnused = ~SetPlace{0};

    struct Line {
        std::uint64_t address = kNoLine;
        LineState state;
        std::uint16_t newer = 0;
        std::uint16_t older = 0;
        bool lasting = false; ///< Neither empty nor evict-first.
    };

    std::uint32_t numberOf(TagSlot slot) const { return slot.place * shape_.ways + slot.way; }
    SetPlace allocateSet();
    void demoteNewest(SetPlace place, bool pastEvictFirst);

    CacheShape shape_;
    std::vector<SetPlace> places_;      ///< By set.
    std::vector<std::uint16_t> newest_; ///< A way, by place.
    std::vector<Line> lines_;
    LineIndex index_;
};

} // namespace warpscope
