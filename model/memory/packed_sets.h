#pragma once

// Tags for a cache of up to 16 ways. A set of four takes 64 bytes. A miss in a larger one reads
// only its first 64, which hold a byte of each tag, the order of use and the sectors' states. See
// tag_store.h.

#include "model/base/speed_hints.h"
#include "model/memory/tag_store.h"

#include <algorithm>

namespace warpscope {

template <int kMostWays>
class PackedSets {
public:
    PackedSets() = default;
    explicit PackedSets(const CacheShape& shape)
        : shape_(shape), oldestShift_(4 * (shape.ways - 1)),
          groups_(shape.sets / kGroupSets + 1, kUnused) {}

    SetPlace locate(std::uint64_t address) {
        const std::uint32_t set = shape_.setOf(address);
        SetPlace group = groups_[set / kGroupSets];
        if (group == kUnused) [[unlikely]]
            group = allocateGroup(set / kGroupSets);
        prefetch(sets_[group + set % kGroupSets]);
        return group + set % kGroupSets;
    }

    TagSlot probe(SetPlace place, std::uint64_t address) const {
        const Set& set = sets_[place];
        if constexpr (kUsesFingerprints) {
            // A false match costs only a look at the whole tag.
            for (unsigned matches = bytesEqualTo(set.fingerprints, fingerprintOf(address));
                 matches != 0; matches &= matches - 1) {
                const unsigned way = std::countr_zero(matches);
                if (set.addresses[way] == address)
                    return {place, way, true};
            }
        } else {
            // One branch and not four, since no predictor can guess the way.
            unsigned found = kMostWays;
#pragma GCC unroll 4
            for (unsigned way = 0; way < kMostWays; ++way)
                found = set.addresses[way] == address ? way : found;
            if (found != kMostWays)
                return {place, found, true};
        }
        return {place, static_cast<unsigned>(set.order >> oldestShift_ & 0xF), false};
    }

    void take(TagSlot slot, std::uint64_t address) {
        Set& set = sets_[slot.place];
        set.lasting |= 1U << slot.way;
        if (slot.present) {
            set.order = movedToFront(set.order, slot.way);
            return;
        }
        set.order = set.order << 4 | slot.way;
        set.addresses[slot.way] = address;
        if constexpr (kUsesFingerprints)
            set.fingerprints[slot.way] = fingerprintOf(address);
    }

    void demote(TagSlot slot) {
        demoteNewest(sets_[slot.place], std::popcount(sets_[slot.place].lasting) - 1);
    }

    void release(TagSlot slot) {
        Set& set = sets_[slot.place];
        set.order = movedToFront(set.order, slot.way);
        demoteNewest(set, shape_.ways - 1);
        set.addresses[slot.way] = kNoLine;
        set.states[slot.way] = {};
    }

    LineState& stateAt(TagSlot slot) {
        return sets_[slot.place].states[slot.way];
    }
    LineState stateAt(TagSlot slot) const {
        return sets_[slot.place].states[slot.way];
    }
    std::uint64_t addressAt(TagSlot slot) const {
        return sets_[slot.place].addresses[slot.way];
    }

    std::optional<SetPlace> placeOfSet(std::uint32_t set) const {
        if (groups_[set / kGroupSets] == kUnused)
            return std::nullopt;
        return groups_[set / kGroupSets] + set % kGroupSets;
    }

    std::size_t lineCount() const {
        return sets_.size() * shape_.ways;
    }
    std::size_t storageBytes() const {
        return sets_.size() * sizeof(Set) + groups_.size() * sizeof(kUnused);
    }

    /// Lists what a copy in a web worker needs: see app/crossing.
    template <typename Archive>
    void serialize(Archive& archive) {
        archive(shape_, oldestShift_, groups_, sets_);
    }

private:
    static constexpr bool kUsesFingerprints = kMostWays > 4;
    static constexpr std::uint32_t kGroupSets = 16;
    static constexpr std::uint32_t kUnused = ~std::uint32_t{0};
    static constexpr std::uint64_t kEachNibble = 0x1111111111111111;

    /// Not a char, since the compiler must assume that storing one changes anything.
    enum class Fingerprint : std::uint8_t {};

    struct alignas(kHostLineBytes) Set {
        std::array<Fingerprint, kMostWays> fingerprints{};
        std::uint32_t lasting = 0; ///< A bit for each way that is neither empty nor evict-first.
        std::uint64_t order = 0;   ///< Ways, four bits each, the newest in the lowest.
        std::array<LineState, kMostWays> states{};
        std::array<std::uint64_t, kMostWays> addresses{};
    };

    static Fingerprint fingerprintOf(std::uint64_t address) {
        return static_cast<Fingerprint>(scrambled(address) >> 56);
    }

    static std::uint64_t movedToFront(std::uint64_t order, unsigned way) {
        const std::uint64_t differences = order ^ way * kEachNibble;
        const std::uint64_t zeros = (differences - kEachNibble) & ~differences & kEachNibble << 3;
        const std::uint64_t newer = (zeros ^ (zeros - 1)) >> 4;
        return (order & ~newer << 4) | (order & newer) << 4 | way;
    }

    static void demoteNewest(Set& set, int age) {
        const std::uint64_t way = set.order & 0xF;
        const std::uint64_t newer = (1ULL << 4 * age) - 1;
        set.order = (set.order & ~newer << 4) | way << 4 * age | (set.order >> 4 & newer);
        set.lasting &= ~(1U << way);
    }

    WARPSCOPE_NOT_INLINED SetPlace allocateGroup(std::uint32_t group) {
        // Doubling would write every set twice. What is reserved costs nothing until it is used.
        constexpr std::size_t kMostSetsReserved = 1 << 16;
        sets_.reserve(std::min(groups_.size() * kGroupSets, kMostSetsReserved));
        groups_[group] = static_cast<SetPlace>(sets_.size());
        Set empty;
        empty.addresses.fill(kNoLine);
        for (int way = 0; way < shape_.ways; ++way)
            empty.order = empty.order << 4 | way;
        sets_.insert(sets_.end(), kGroupSets, empty);
        return groups_[group];
    }

    CacheShape shape_;
    int oldestShift_ = 0;
    std::vector<SetPlace> groups_; ///< Where each run of kGroupSets sets lies in sets_.
    std::vector<Set> sets_;
};

} // namespace warpscope
