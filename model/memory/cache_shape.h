#pragma once

#include "model/gpu/gpu.h"
#include "model/memory/line_index.h"
#include "model/memory/request.h"

namespace warpscope {

struct CacheShape {
    int sets = 0; ///< Zero where the GPU lacks this cache.
    int ways = 0;
    int lineBytes = kLineBytes;
    SetIndex setIndex = SetIndex::Modulo;

    bool operator==(const CacheShape&) const = default;

    /// One of `sets` and `ways` is given, and the other is zero.
    static CacheShape holding(std::uint64_t bytes, int sets, int ways, SetIndex setIndex);

    std::uint32_t setOf(std::uint64_t address) const {
        constexpr std::uint32_t kPageLines = (2 << 20) / kLineBytes;
        // Runs start afresh at each multiple of this, and so at the start of each buffer.
        constexpr std::uint32_t kRegionLines = 1 << 29;
        // Without the fold, blocks whose distance is near a multiple of the prime would pile up.
        constexpr int kFoldBits = 13;
        const std::uint64_t line = address / kLineBytes;
        const auto count = static_cast<std::uint32_t>(sets);
        if (setIndex == SetIndex::Paged)
            return turned(static_cast<std::uint32_t>(line % kPageLines) % count, line / kPageLines);
        if (setIndex == SetIndex::Modulo)
            return line % count;
        const std::uint32_t inRegion = line % kRegionLines;
        if (setIndex == SetIndex::Prime) {
            const std::uint32_t folded =
                inRegion ^ inRegion >> kFoldBits ^ inRegion >> 2 * kFoldBits;
            return turned(folded % (1 << kFoldBits) % count, line - inRegion);
        }
        return turned(inRegion % count, line - inRegion + inRegion / count);
    }

private:
    std::uint32_t turned(std::uint32_t set, std::uint64_t seed) const {
        const auto count = static_cast<std::uint32_t>(sets);
        const std::uint64_t mixed = scrambled(scrambled(seed) ^ scrambled(seed) >> 32);
        set += (mixed >> 32) * count >> 32;
        return set >= count ? set - count : set;
    }
};

} // namespace warpscope
