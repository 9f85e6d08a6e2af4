#pragma once

// Tags for a cache of up to 16 ways. A miss reads only the first 64 bytes of its set, which hold a
// byte of each tag, the order of use and the sectors' states. See tag_store.h.

#include "model/memory/tag_store.h"

#include <algorithm>

namespace warpscope {

template <int kMostWays>
class PackedSets {
public:
    PackedSets() = default;
    explicit PackedSets(const CacheShape& shape) : shape_(shape) {}

    TagSlot find(std::uint64_t address) {
        const std::uint32_t place = placeOf(address);
        const int way = wayOf(sets_[place], address);
        return way < 0 ? TagSlot{} : slotAt(place, way, true);
    }

    TagSlot claim(std::uint64_t address, bool evictFirst) {
        const std::uint32_t place = placeOf(address);
        Set& set = sets_[place];
        int way = wayOf(set, address);
        const bool present = way >= 0;
        if (present) {
            set.order = movedToFront(set.order, ageOf(set.order, way));
        } else {
            way = wayAt(set.order, shape_.ways - 1);
            set.order = set.order << 4 | way;
            setFingerprint(set, way, fingerprintOf(address));
        }
        set.lasting |= 1U << way;
        if (evictFirst)
            demoteNewest(set, std::popcount(set.lasting) - 1);
        return slotAt(place, way, present);
    }

    void release(std::uint64_t address) {
        Set& set = sets_[placeOf(address)];
        const int way = wayOf(set, address);
        set.order = movedToFront(set.order, ageOf(set.order, way));
        demoteNewest(set, shape_.ways - 1);
        setFingerprint(set, way, 0);
        set.addresses[way] = kNoLine;
        set.states[way] = {};
    }

    /// Starts to bring the set into the host's cache.
    void prefetch([[maybe_unused]] std::uint64_t address) {
#ifdef __GNUC__
        const Set& set = sets_[placeOf(address)];
        for (std::size_t offset = 0; offset < sizeof(Set); offset += alignof(Set))
            __builtin_prefetch(reinterpret_cast<const char*>(&set) + offset);
#endif
    }

    StoredLine lineAt(std::uint32_t set, int way) const {
        if (groups_.empty() || groups_[set / kGroupSets] == kUnused)
            return {};
        const Set& stored = sets_[groups_[set / kGroupSets] + set % kGroupSets];
        return {stored.addresses[way], stored.states[way]};
    }

    std::size_t lineCount() const {
        return sets_.size() * shape_.ways;
    }
    std::size_t storageBytes() const {
        return sets_.size() * sizeof(Set) + groups_.size() * sizeof(kUnused);
    }

private:
    static constexpr std::uint32_t kGroupSets = 16;
    static constexpr std::uint32_t kUnused = ~std::uint32_t{0};
    static constexpr std::uint64_t kEachByte = 0x0101010101010101;
    static constexpr std::uint64_t kEachNibble = 0x1111111111111111;
    static constexpr int kFingerprintWords = (kMostWays + 7) / 8;

    struct alignas(64) Set {
        std::uint64_t order = 0; ///< Ways, four bits each, the newest in the lowest.
        std::array<std::uint64_t, kFingerprintWords> fingerprints{};
        std::uint32_t lasting = 0; ///< A bit for each way that is neither empty nor evict-first.
        std::array<LineState, kMostWays> states{};
        std::array<std::uint64_t, kMostWays> addresses{};
    };

    /// Never zero, which marks an empty way.
    static std::uint64_t fingerprintOf(std::uint64_t address) {
        return std::max<std::uint64_t>(scrambled(address) >> 56, 1);
    }

    static void setFingerprint(Set& set, unsigned way, std::uint64_t fingerprint) {
        std::uint64_t& word = set.fingerprints[way / 8];
        word = (word & ~(0xFFULL << way % 8 * 8)) | fingerprint << way % 8 * 8;
    }

    /// Compares eight fingerprints at a time. A false match costs only a look at the whole tag.
    static int wayOf(const Set& set, std::uint64_t address) {
        const std::uint64_t wanted = fingerprintOf(address) * kEachByte;
        std::uint64_t matches = 0;
        for (int word = 0; word < kFingerprintWords; ++word) {
            const std::uint64_t differences = set.fingerprints[word] ^ wanted;
            matches |= ((differences - kEachByte) & ~differences & kEachByte << 7) >> (7 - word);
        }
        for (; matches != 0; matches &= matches - 1) {
            const int bit = std::countr_zero(matches);
            const int way = bit % 8 * 8 + bit / 8;
            if (way < kMostWays && set.addresses[way] == address)
                return way;
        }
        return -1;
    }

    static int wayAt(std::uint64_t order, int age) {
        return order >> 4 * age & 0xF;
    }

    static int ageOf(std::uint64_t order, int way) {
        const std::uint64_t differences = order ^ way * kEachNibble;
        return std::countr_zero((differences - kEachNibble) & ~differences & kEachNibble << 3) / 4;
    }

    static std::uint64_t movedToFront(std::uint64_t order, int age) {
        const std::uint64_t newer = (1ULL << 4 * age) - 1;
        return (order & ~newer << 4) | (order & newer) << 4 | wayAt(order, age);
    }

    static void demoteNewest(Set& set, int age) {
        const std::uint64_t way = wayAt(set.order, 0);
        const std::uint64_t newer = (1ULL << 4 * age) - 1;
        set.order = (set.order & ~newer << 4) | way << 4 * age | (set.order >> 4 & newer);
        set.lasting &= ~(1U << way);
    }

    TagSlot slotAt(std::uint32_t place, int way, bool present) {
        Set& set = sets_[place];
        return {&set.addresses[way], &set.states[way], place * shape_.ways + way, present};
    }

    std::uint32_t placeOf(std::uint64_t address) {
        const std::uint32_t set = shape_.setOf(address);
        if (groups_.empty() || groups_[set / kGroupSets] == kUnused) [[unlikely]]
            allocateGroup(set / kGroupSets);
        return groups_[set / kGroupSets] + set % kGroupSets;
    }

    void allocateGroup(std::uint32_t group) {
        groups_.resize(shape_.sets / kGroupSets + 1, kUnused);
        groups_[group] = static_cast<std::uint32_t>(sets_.size());
        Set empty;
        empty.addresses.fill(kNoLine);
        for (int way = 0; way < shape_.ways; ++way)
            empty.order = empty.order << 4 | way;
        sets_.insert(sets_.end(), kGroupSets, empty);
    }

    CacheShape shape_;
    std::vector<std::uint32_t> groups_; ///< Where each run of kGroupSets sets lies in sets_.
    std::vector<Set> sets_;
};

} // namespace warpscope
