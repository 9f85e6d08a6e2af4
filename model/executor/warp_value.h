#pragma once

// Most values are the same in all lanes, or differ between lanes in a way that recurs: threadIdx.x,
// a row of a tile, a swizzle. Such a value is a base plus a shared pattern of offsets, so adding to
// it costs one addition, and other work on the pattern is done once and remembered.

#include "model/memory/warp_stream.h"

#include <deque>
#include <vector>

namespace warpscope::ir {

using Lanes = std::array<std::uint64_t, kWarpLanes>;

struct Pattern : LanePattern {
    LaneMask oddLanes = 0;        ///< Lanes whose offset is odd, which turns a Bool into a mask.
    std::uint64_t offsetBits = 0; ///< All offsets or-ed, which shows their alignment.
};

inline constexpr Pattern kUniform{};

struct WarpValue {
    std::uint64_t base = 0;
    /// None for a scattered value, whose lanes are kept by whoever holds it.
    const Pattern* pattern = &kUniform;

    bool isUniform() const { return pattern == &kUniform; }
    bool operator==(const WarpValue&) const = default;

    Lanes lanes() const {
        Lanes values;
        for (int lane = 0; lane < kWarpLanes; ++lane)
            values[lane] = base + pattern->offsets[lane];
        return values;
    }
};

inline constexpr WarpValue kScattered{0, nullptr};

/// Keeps each pattern once, at a fixed address. One thread adds to it, and any may read its
/// patterns.
class PatternTable {
public:
    /// Scattered if the table has no room, or if `allowance` is spent and the lanes differ. Each
    /// new pattern takes one from the allowance, so that random values from one source cannot fill
    /// the table.
    WarpValue intern(const Lanes& lanes, int& allowance);

private:
    /// Where these offsets are, or would go.
    const Pattern*& bucketOf(const Lanes& offsets);
    void grow();

    std::deque<Pattern> patterns_;
    std::vector<const Pattern*> buckets_; ///< A power of two, and at most half full.
};

} // namespace warpscope::ir
