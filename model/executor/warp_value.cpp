#include "model/executor/warp_value.h"

#include <algorithm>

namespace warpscope::ir {
namespace {

constexpr std::size_t kMaxPatterns = 8192;
constexpr std::size_t kFewestBuckets = 512;
// A wider spread could overflow the sums that range checks make.
constexpr std::int64_t kMaxOffset = std::int64_t{1} << 48;

} // namespace

const Pattern*& PatternTable::bucketOf(const Lanes& offsets) {
    const std::size_t last = buckets_.size() - 1;
    std::size_t bucket = hashOfLanes(offsets) & last;
    while (buckets_[bucket] != nullptr && buckets_[bucket]->offsets != offsets)
        bucket = (bucket + 1) & last;
    return buckets_[bucket];
}

void PatternTable::grow() {
    buckets_.assign(std::max(kFewestBuckets, 4 * buckets_.size()), nullptr);
    for (const Pattern& pattern : patterns_)
        bucketOf(pattern.offsets) = &pattern;
}

WarpValue PatternTable::intern(const Lanes& lanes, int& allowance) {
    if (allowance <= 0 && lanes[0] != lanes[1])
        return kScattered;
    Pattern pattern;
    std::uint64_t offsetBits = 0;
    for (int lane = 0; lane < kWarpLanes; ++lane) {
        pattern.offsets[lane] = lanes[lane] - lanes[0];
        offsetBits |= pattern.offsets[lane];
    }
    pattern.offsetBits = offsetBits;
    if (offsetBits == 0)
        return {lanes[0]};
    if (allowance <= 0)
        return kScattered;

    if (buckets_.size() <= 2 * patterns_.size())
        grow();
    const Pattern*& bucket = bucketOf(pattern.offsets);
    if (bucket != nullptr)
        return {lanes[0], bucket};

    for (int lane = 0; lane < kWarpLanes; ++lane) {
        const auto offset = static_cast<std::int64_t>(pattern.offsets[lane]);
        pattern.lowest = std::min(pattern.lowest, offset);
        pattern.highest = std::max(pattern.highest, offset);
        pattern.oddLanes |= static_cast<LaneMask>(offset & 1) << lane;
    }
    --allowance;
    if (patterns_.size() == kMaxPatterns || pattern.lowest < -kMaxOffset ||
        pattern.highest > kMaxOffset)
        return kScattered;
    bucket = &patterns_.emplace_back(pattern);
    return {lanes[0], bucket};
}

} // namespace warpscope::ir
