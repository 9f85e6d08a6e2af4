#pragma once

// What a cache needs from the store of its tags. There are two kinds, packed_sets.h for few ways
// and linked_sets.h for many, with the same members and the same behaviour:
//
//   TagSlot find(address)               the line's slot, or one that is not `present`
//   TagSlot claim(address, evictFirst)  the same, but makes it the newest of its set, and for an
//   absent
//                                    line gives the victim's slot, which the caller then overwrites
//   void release(address)            empties a line that is present
//   StoredLine lineAt(set, way)
//
// Victims go in this order: empty ways, evict-first lines, the rest; of each kind the oldest. Sets
// get their storage when first used, so a large L2 costs nothing to make and little to copy.

#include "model/memory/cache_shape.h"

namespace warpscope {

/// No line starts at an odd address.
inline constexpr std::uint64_t kNoLine = 1;

/// Masks of sectors.
struct LineState {
    std::uint16_t valid : 4 = 0;
    std::uint16_t partial : 4 = 0; ///< Only some bytes are here: they were written, not fetched.
    std::uint16_t dirty : 8 = 0;
};

struct StoredLine {
    std::uint64_t address = kNoLine;
    LineState state;
};

struct TagSlot {
    std::uint64_t* address = nullptr;
    LineState* state = nullptr;
    std::uint32_t number = 0; ///< Dense over the sets in use. Modulo the ways, it is the way.
    bool present = false;
};

} // namespace warpscope
