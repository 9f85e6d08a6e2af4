#include "model/memory/line_gatherer.h"

#include "model/memory/line_index.h"

namespace warpscope {

bool isAligned(const Request& request) {
    std::uint64_t lowBits = 0;
    if (request.mask == kAllLanes) {
        for (const std::uint64_t address : request.addresses)
            lowBits |= address;
    } else {
        forEachLane(request.mask, [&](int lane) { lowBits |= request.addresses[lane]; });
    }
    return std::has_single_bit(request.bytes) && request.bytes <= kMaxAccessBytes &&
           (lowBits & (request.bytes - 1)) == 0;
}

namespace {

/// Whether each of the 32 lanes starts where the one before it ends.
bool isOneRun(const Request& request) {
    if (request.mask != kAllLanes || request.addresses[1] - request.addresses[0] != request.bytes)
        return false;
    std::uint64_t differences = 0;
    for (int lane = 0; lane + 2 < kWarpLanes; ++lane)
        differences |= (request.addresses[lane + 2] - request.addresses[lane + 1]) ^ request.bytes;
    return differences == 0 && request.addresses.front() < request.addresses.back();
}

GatheredBytes gatherRun(const Request& request, std::vector<LineTouch>& lines) {
    const std::uint32_t bytes = kWarpLanes * request.bytes;
    std::uint64_t address = request.addresses[0];
    lines.clear();
    for (std::uint32_t left = bytes; left > 0;) {
        if (lines.empty() || address % kLineBytes == 0)
            lines.emplace_back().address = lineOf(address);
        const unsigned sector = address % kLineBytes / kSectorBytes;
        const unsigned offset = address % kSectorBytes;
        const std::uint32_t taken = std::min(left, kSectorBytes - offset);
        lines.back().wanted[sector] = ~std::uint32_t{0} >> (kSectorBytes - taken) << offset;
        lines.back().sectors |= 1 << sector;
        address += taken;
        left -= taken;
    }
    return {bytes, std::max(1, request.bytes / kWordBytes)};
}

} // namespace

GatheredBytes gatherAligned(const Request& request, std::vector<LineTouch>& lines) {
    if (isOneRun(request))
        return gatherRun(request, lines);
    lines.resize(kWarpLanes);
    LineTouch* const touches = lines.data();
    const std::uint32_t laneBits = ~std::uint32_t{0} >> (kSectorBytes - request.bytes);
    std::array<std::uint8_t, 256> buckets{}; // Index of a line plus one.
    std::array<std::uint8_t, kLineBytes / kWordBytes> wordsPerBank{};
    unsigned count = 0;
    std::uint32_t distinctLanes = 0;
    forEachLane(request.mask, [&](int lane) {
        const std::uint64_t address = request.addresses[lane];
        auto bucket = static_cast<std::uint8_t>(scrambled(address / kLineBytes) >> 56);
        while (buckets[bucket] != 0 && touches[buckets[bucket] - 1].address != lineOf(address))
            ++bucket;
        if (buckets[bucket] == 0) {
            // Field by field: a whole temporary makes the processor stall on copying it.
            LineTouch& added = touches[count];
            added.address = lineOf(address);
            added.wanted = {};
            added.sectors = added.moved = added.repeats = 0;
            buckets[bucket] = static_cast<std::uint8_t>(++count);
        }
        LineTouch& line = touches[buckets[bucket] - 1];
        const unsigned sector = address % kLineBytes / kSectorBytes;
        const unsigned offset = address % kSectorBytes;
        const std::uint32_t earlier = line.wanted[sector];
        line.wanted[sector] = earlier | laneBits << offset;
        line.sectors |= 1 << sector;
        distinctLanes += ~earlier >> offset & 1;
        wordsPerBank[address % kLineBytes / kWordBytes] += (earlier >> (offset & ~3U) & 0xF) == 0;
    });
    lines.resize(count);
    return {distinctLanes * request.bytes, std::ranges::max(wordsPerBank)};
}

int LineGatherer::indexOf(std::uint64_t lineAddress) {
    std::size_t bucket = scrambled(lineAddress) >> (64 - kBucketBits);
    for (; buckets_[bucket] != 0; bucket = (bucket + 1) % buckets_.size()) {
        if (lines_[buckets_[bucket] - 1].address == lineAddress)
            return buckets_[bucket] - 1;
    }
    lines_.emplace_back().address = lineAddress;
    buckets_[bucket] = static_cast<std::uint16_t>(lines_.size());
    return buckets_[bucket] - 1;
}

inline LineGatherer::Share& LineGatherer::shareOf(std::uint64_t lineAddress) {
    if (lastShare_ != nullptr && lines_[lastShare_->line].address == lineAddress)
        return *lastShare_;
    const int line = indexOf(lineAddress);
    if (shareOfLine_[line] >= shareCount_ || shares_[shareOfLine_[line]].line != line) {
        shareOfLine_[line] = static_cast<std::uint8_t>(shareCount_);
        shares_[shareCount_++] = {line, 0, 0};
    }
    lastShare_ = &shares_[shareOfLine_[line]];
    return *lastShare_;
}

/// The bytes must lie in one sector.
inline void LineGatherer::want(int lane, std::uint64_t address, int bytes) {
    Share& share = shareOf(lineOf(address));
    const auto sector = address % kLineBytes / kSectorBytes;
    const auto offset = address % kSectorBytes;
    share.lanes |= 1U << lane;
    share.sectors |= 1 << sector;

    std::uint32_t& wanted = lines_[share.line].wanted[sector];
    const std::uint32_t bits = ~std::uint32_t{0} >> (kSectorBytes - bytes) << offset;
    if ((wanted >> (offset & ~3U) & 0xF) == 0)
        ++wordsPerBank_[address % kLineBytes / kWordBytes];
    if ((wanted & bits) == 0)
        distinctBytes_ += bytes;
    else if ((wanted & bits) != bits)
        distinctBytes_ += std::popcount(bits & ~wanted);
    wanted |= bits;
}

std::span<const LineGatherer::Share> LineGatherer::gather(const WarpPart& part) {
    shareCount_ = 0;
    lastShare_ = nullptr;
    forEachLane(part.lanes, [&](int lane) {
        std::uint64_t address = part.addressOf(lane);
        for (int left = part.bytes; left > 0;) {
            const int bytes = std::min<int>(left, kSectorBytes - address % kSectorBytes);
            want(lane, address, bytes);
            address += bytes;
            left -= bytes;
        }
    });
    const std::span shares(shares_.data(), shareCount_);
    for (const Share& share : shares)
        lines_[share.line].sectors |= share.sectors;
    return shares;
}

} // namespace warpscope
