#pragma once

#include "model/memory/footprint.h"
#include "model/memory/sectors.h"

#include <algorithm>
#include <span>

namespace warpscope {

/// The widest access of one lane.
inline constexpr int kMaxAccessBytes = 32;

/// Lanes that the hardware coalesces together, and what they want.
struct WarpPart {
    LaneMask lanes = 0;
    const std::array<std::uint64_t, kWarpLanes>* addresses = nullptr;
    int bytes = 4;
    int number = 0;

    std::uint64_t addressOf(int lane) const { return (*addresses)[lane]; }
};

/// The `index`th run of `width` lanes.
constexpr LaneMask laneGroup(int index, int width) {
    return (kAllLanes >> (kWarpLanes - width)) << (index * width);
}

struct GatheredBytes {
    std::uint32_t distinct = 0;
    int busiestBank = 0; ///< L1 delivers words through the same banks as shared memory.
};

/// Whether each active lane's address is a multiple of a width that is a power of two.
bool isAligned(const Request& request);
/// What LineGatherer makes of an aligned request taken whole, several times faster.
GatheredBytes gatherAligned(const Request& request, std::vector<LineTouch>& lines);

/// Sorts the bytes of one request into lines, a part of the warp at a time.
class LineGatherer {
public:
    /// What one part wants of one line.
    struct Share {
        int line;
        LaneMask lanes;
        SectorMask sectors;
    };

    explicit LineGatherer(std::vector<LineTouch>& lines) : lines_(lines) { lines_.clear(); }

    /// The result lasts until the next call.
    std::span<const Share> gather(const WarpPart& part);
    /// Adds the line if it is new.
    int indexOf(std::uint64_t lineAddress);

    GatheredBytes bytes() const { return {distinctBytes_, std::ranges::max(wordsPerBank_)}; }

private:
    // A misaligned access of the greatest width spans nine words of local memory.
    static constexpr int kMaxLines = kWarpLanes * (kMaxAccessBytes / kWordBytes + 1);
    static constexpr int kBucketBits = 9;

    Share& shareOf(std::uint64_t lineAddress);
    void want(int lane, std::uint64_t address, int bytes);

    std::vector<LineTouch>& lines_;
    std::array<std::uint16_t, 1 << kBucketBits> buckets_{}; ///< Index of a line plus one.
    std::array<std::uint8_t, kMaxLines> shareOfLine_{};
    std::array<Share, 2 * kWarpLanes> shares_;
    int shareCount_ = 0;
    Share* lastShare_ = nullptr;
    std::uint32_t distinctBytes_ = 0;
    std::array<std::uint8_t, kLineBytes / kWordBytes> wordsPerBank_{};
};

} // namespace warpscope
