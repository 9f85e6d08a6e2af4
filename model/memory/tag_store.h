#pragma once

// The tags of a set-associative cache, with each set's ways in a ring from newest to oldest. A set
// gets its storage when first used, so a large L2 costs nothing to make and little to copy.

#include "model/memory/cache_shape.h"
#include "model/memory/line_index.h"
#include "model/memory/outcome.h"

#include <cstring>

namespace warpscope {

class TagStore {
public:
    static constexpr std::uint64_t kEmpty = 1; ///< No line starts at an odd address.
    static constexpr std::uint32_t kAbsent = LineIndex::kNone;

    struct Line {
        std::uint64_t address = kEmpty;
        std::uint16_t newer = 0;
        std::uint16_t older = 0;
        SectorMask valid = 0;
        SectorMask partial = 0; ///< Only some bytes are here: they were written, not fetched.
        SectorMask dirty = 0;
        bool evictFirst = true;
    };

    struct Set {
        std::uint32_t firstLine = kAbsent;
        std::uint16_t newest = 0;
    };

    /// Empties the store.
    void reset(const CacheShape& shape);
    const CacheShape& shape() const { return shape_; }

    Set& setFor(std::uint64_t address) {
        if (sets_.empty())
            allocateSets();
        Set& set = sets_[shape_.setOf(address)];
        if (set.firstLine == kAbsent)
            allocateWays(set);
        return set;
    }

    /// Lines are numbered across all sets.
    std::uint32_t find(const Set& set, std::uint64_t address) const {
        return indexed() ? index_.find(address, lines_) : scan(set, address);
    }

    std::uint32_t oldestIn(const Set& set) const {
        return set.firstLine + lines_[set.firstLine + set.newest].newer;
    }

    /// Gives a line a new address, or kEmpty, and no data.
    void retag(std::uint32_t number, std::uint64_t address) {
        Line& line = lines_[number];
        if (indexed())
            reindex(number, address);
        else
            fingerprints_[number] = fingerprintOf(address);
        line.address = address;
        line.valid = line.partial = line.dirty = 0;
    }

    void promote(Set& set, std::uint32_t number) {
        lines_[number].evictFirst = false;
        makeNewest(&lines_[set.firstLine], static_cast<std::uint16_t>(number - set.firstLine),
                   set.newest);
    }
    /// Makes it the newest of the lines that go before all others. An empty one goes before those.
    void demote(Set& set, std::uint32_t number);

    Line& operator[](std::uint32_t number) { return lines_[number]; }
    std::size_t lineCount() const { return lines_.size(); }
    Line lineAt(int set, int way) const;
    std::size_t storageBytes() const;

private:
    /// Up to this many ways are searched by a byte of each tag, eight at a time.
    static constexpr int kMostScannedWays = 32;
    static constexpr int kScanWidth = 8;

    bool indexed() const { return shape_.ways > kMostScannedWays; }

    /// Never zero, which pads the last set.
    static std::uint8_t fingerprintOf(std::uint64_t address) {
        const auto byte = static_cast<std::uint8_t>(scrambled(address) >> 56);
        return byte == 0 ? 1 : byte;
    }

    /// It may look a few ways into the next set, which cannot hold this address.
    std::uint32_t scan(const Set& set, std::uint64_t address) const {
        static_assert(std::endian::native == std::endian::little);
        constexpr std::uint64_t kEachByte = 0x0101010101010101;
        constexpr std::uint64_t kLowBits = 0x7F * kEachByte;
        const std::uint64_t wanted = fingerprintOf(address) * kEachByte;
        for (auto first = set.firstLine; first < set.firstLine + shape_.ways; first += kScanWidth) {
            std::uint64_t differences = 0;
            std::memcpy(&differences, &fingerprints_[first], kScanWidth);
            differences ^= wanted;
            std::uint64_t matches =
                ~(((differences & kLowBits) + kLowBits) | differences | kLowBits);
            for (; matches != 0; matches &= matches - 1) {
                const std::uint32_t number = first + std::countr_zero(matches) / 8;
                if (lines_[number].address == address)
                    return number;
            }
        }
        return kAbsent;
    }

    void reindex(std::uint32_t number, std::uint64_t address) {
        if (lines_[number].address != kEmpty)
            index_.erase(lines_[number].address, number);
        if (address != kEmpty)
            index_.insert(address, number);
    }

    void allocateSets();
    void allocateWays(Set& set);

    CacheShape shape_;
    std::vector<Set> sets_;
    std::vector<Line> lines_;
    std::vector<std::uint8_t> fingerprints_;
    LineIndex index_;
};

} // namespace warpscope
