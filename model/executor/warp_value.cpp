#include "model/executor/warp_value.h"

#include <algorithm>

namespace warpscope::ir {
namespace {

constexpr std::size_t kMaxPatterns = 8192;
// A wider spread could overflow the sums that range checks make.
constexpr std::int64_t kMaxOffset = std::int64_t{1} << 48;

} // namespace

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

    buckets_.resize(2 * kMaxPatterns);
    std::size_t bucket = hashOfLanes(pattern.offsets) % buckets_.size();
    for (; buckets_[bucket] != nullptr; bucket = (bucket + 1) % buckets_.size())
        if (buckets_[bucket]->offsets == pattern.offsets)
            return {lanes[0], buckets_[bucket]};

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
    buckets_[bucket] = &patterns_.emplace_back(pattern);
    return {lanes[0], buckets_[bucket]};
}

} // namespace warpscope::ir
