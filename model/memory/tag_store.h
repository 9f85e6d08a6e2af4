#pragma once

// What a cache needs from the store of its tags. There are two kinds, packed_sets.h for few ways
// and linked_sets.h for many, with the same members and the same behaviour:
//
//   SetPlace locate(address)       where the line's set is kept; starts to fetch it for the host
//   TagSlot probe(place, address)  the line's slot, or else the victim's. It changes nothing.
//   void take(slot, address)       puts the line there, as the newest of its set
//   void demote(slot)              makes the line just taken evict-first
//   void release(slot)             empties a line that is present
//   LineState& stateAt(slot)
//   uint64 addressAt(slot)
//   optional<SetPlace> placeOfSet(set)
//
// Victims go in this order: empty ways, evict-first lines, the rest; of each kind the oldest. Sets
// get their storage when first used, so a large L2 costs nothing to make and little to copy.

#include "model/memory/cache_shape.h"

namespace warpscope {

/// No line starts at an odd address.
inline constexpr std::uint64_t kNoLine = 1;

/// Numbers the sets in use from 0. It holds until the cache is reset.
using SetPlace = std::uint32_t;

/// Three masks of sectors in two bytes.
class LineState {
public:
    LineState() = default;
    LineState(unsigned valid, unsigned partial, unsigned dirty)
        : bits_(static_cast<std::uint16_t>(valid | partial << 4 | dirty << 8)) {}

    unsigned valid() const { return bits_ & 0xF; }
    /// Only some bytes are here: they were written, not fetched.
    unsigned partial() const { return bits_ >> 4 & 0xF; }
    unsigned dirty() const { return bits_ >> 8; }

private:
    std::uint16_t bits_ = 0;
};

struct TagSlot {
    SetPlace place = 0;
    unsigned way = 0;
    bool present = false;
};

} // namespace warpscope
