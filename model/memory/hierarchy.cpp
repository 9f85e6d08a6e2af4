// The caches' shapes and contents. A request's way through them is in hierarchy_serving.cpp.

#include "model/memory/hierarchy.h"

#include <algorithm>
#include <numeric>

namespace warpscope {
namespace {

// Assumed: NVIDIA publishes neither.
constexpr int kConstantWays = 4;
constexpr int kReadOnlySets = 4;

std::size_t linesIn(const CacheShape& shape) {
    return static_cast<std::size_t>(shape.sets) * shape.ways;
}

} // namespace

Hierarchy::Hierarchy(Machine machine, Tracking tracking)
    : machine_(std::move(machine)), tracking_(tracking), smCount_(machine_.gpu->smCount),
      cachesPerSm_(kFirstReadOnly + (machine_.gpu->readOnlyPath == ReadOnlyPath::OwnCache
                                         ? machine_.gpu->schedulersPerSm
                                         : 0)),
      smCaches_(std::size_t{smCount_} * cachesPerSm_),
      mostPartialLines_(machine_.gpu->l2PartialLines), placement_(*machine_.gpu) {
    const Gpu& gpu = *machine_.gpu;
    if (gpu.l2Bytes > 0)
        l2_.reset(CacheShape::holding(gpu.l2UsableBytes, 0, gpu.l2Ways, gpu.l2SetIndex));
    for (SectorMask sectors = 0; sectors <= kWholeLine; ++sectors)
        dramFills_[sectors] = widenedTo(gpu.dramFetchBytes, sectors);
    if (tracking == Tracking::History) {
        histories_.resize(smCaches_.size() + 1);
        histories_.back().restart(linesIn(l2_.shape()));
    }
    beginLaunch(occupancyOf(machine_, {}));
}

Hierarchy Hierarchy::withoutHistory() const {
    Hierarchy copy(machine_, Tracking::Fetchers);
    copy.l1Bytes_ = l1Bytes_;
    copy.frameBytes_ = frameBytes_;
    copy.smCaches_ = smCaches_;
    copy.l2_ = l2_;
    copy.partialLines_ = partialLines_;
    copy.oldestPartial_ = oldestPartial_;
    return copy;
}

Hierarchy Hierarchy::forShareOfSets(std::size_t share) const {
    Hierarchy copy = *this;
    copy.mostPartialLines_ = (mostPartialLines_ + share - 1) / share;
    copy.partialLines_.clear();
    copy.oldestPartial_ = 0;
    return copy;
}

void Hierarchy::beginLaunch(const Occupancy& occupancy) {
    l1Bytes_ = occupancy.l1Bytes;
    frameBytes_ = occupancy.localBytes;
    atomicsOfPieces_.clear();
    for (std::uint32_t number = 0; number < cachesPerSm_; ++number) {
        const CacheShape shape = shapeOfSmCache(static_cast<int>(number));
        for (std::size_t cache = number; cache < smCaches_.size(); cache += cachesPerSm_) {
            smCaches_[cache].reset(shape);
            if (!histories_.empty())
                histories_[cache].restart(linesIn(shape));
        }
    }
}

CacheShape Hierarchy::shapeOfSmCache(int number) const {
    const Gpu& gpu = *machine_.gpu;
    if (number == kConstant)
        return CacheShape::holding(gpu.constantCacheBytes, 0, kConstantWays, SetIndex::Modulo);
    if (number >= kFirstReadOnly)
        return gpu.readOnlyPath == ReadOnlyPath::OwnCache
                   ? CacheShape::holding(gpu.readOnlyBytes, kReadOnlySets, 0, gpu.setIndex)
                   : CacheShape{};
    if (gpu.l1Sets + gpu.l1Ways == 0)
        return {};
    const std::uint64_t reserved = std::min<std::uint64_t>(gpu.l1ReservedBytes, l1Bytes_);
    return CacheShape::holding(l1Bytes_ - reserved, gpu.l1Sets, gpu.l1Ways, gpu.setIndex);
}

/// The slice that has the busiest piece gets its even share of the others too. That gives the rates
/// of our probes, from 1 to 128 pieces, on the H100 and the H200.
double Hierarchy::busiestSliceShare() const {
    if (atomicsOfPieces_.empty())
        return 0;
    const double ofPiece = static_cast<double>(std::ranges::max(atomicsOfPieces_)) /
                           static_cast<double>(std::max<std::uint64_t>(
                               std::reduce(atomicsOfPieces_.begin(), atomicsOfPieces_.end()), 1));
    return ofPiece + (1 - ofPiece) / placement_.slices();
}

std::size_t Hierarchy::storageBytes() const {
    std::size_t bytes = l2_.storageBytes() + partialLines_.size() * sizeof(std::uint64_t);
    for (const Cache& cache : smCaches_)
        bytes += cache.storageBytes();
    for (const LineHistory& history : histories_)
        bytes += history.storageBytes();
    return bytes;
}

CacheShape Hierarchy::shapeOf(CacheLevel level) const {
    if (level == CacheLevel::L2)
        return l2_.shape();
    if (level != CacheLevel::ReadOnly)
        return shapeOfSmCache(level == CacheLevel::L1 ? kL1 : kConstant);
    CacheShape shape = shapeOfSmCache(kFirstReadOnly);
    shape.sets *= machine_.gpu->schedulersPerSm;
    return shape;
}

int Hierarchy::setOf(CacheLevel level, std::uint64_t address) const {
    const CacheShape shape =
        level == CacheLevel::ReadOnly ? shapeOfSmCache(kFirstReadOnly) : shapeOf(level);
    return shape.sets == 0 ? -1 : static_cast<int>(shape.setOf(address));
}

CachedLine Hierarchy::lineAt(CacheLevel level, int sm, int set, int way) const {
    if (level == CacheLevel::L2)
        return l2_.lineAt(set, way);
    std::size_t number = level == CacheLevel::L1 ? kL1 : kConstant;
    if (level == CacheLevel::ReadOnly) {
        const int setsEach = std::max(1, shapeOfSmCache(kFirstReadOnly).sets);
        number = kFirstReadOnly + set / setsEach;
        set %= setsEach;
    }
    if (static_cast<std::size_t>(sm) >= smCount_ || number >= cachesPerSm_)
        return {};
    return smCaches_[static_cast<std::size_t>(sm) * cachesPerSm_ + number].lineAt(set, way);
}

} // namespace warpscope
