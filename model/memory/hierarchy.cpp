#include "model/memory/hierarchy.h"

#include <algorithm>

// The two loops that every request takes run the same code as a described request. Inlining all of
// it lets the compiler drop the describing.
#ifdef __GNUC__
#define WARPSCOPE_INLINE_CALLEES [[gnu::flatten]]
#else
#define WARPSCOPE_INLINE_CALLEES
#endif

namespace warpscope {
namespace {

// Assumed: NVIDIA publishes neither.
constexpr int kConstantWays = 4;
constexpr int kReadOnlySets = 4;

/// The tags of a large L2 do not fit in the host's caches, so they are asked for this far ahead.
constexpr std::size_t kPrefetchDistance = 12;

bool isEvictFirst(CacheOp cacheOp) {
    return cacheOp == CacheOp::Cs || cacheOp == CacheOp::Lu;
}

} // namespace

Hierarchy::Hierarchy(Machine machine, Tracking tracking)
    : machine_(std::move(machine)), tracking_(tracking), sms_(machine_.gpu->smCount) {
    const Gpu& gpu = *machine_.gpu;
    if (gpu.l2Bytes > 0)
        l2_.reset(CacheShape::holding(gpu.l2UsableBytes, 0, gpu.l2Ways, gpu.l2SetIndex));
    beginLaunch(occupancyOf(machine_, {}));
}

void Hierarchy::beginLaunch(const Occupancy& occupancy) {
    l1Bytes_ = occupancy.l1Bytes;
    frameBytes_ = occupancy.localBytes;
    for (std::vector<Cache>& caches : sms_) {
        for (std::size_t number = 0; number < caches.size(); ++number)
            caches[number].reset(shapeOfSmCache(static_cast<int>(number)));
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

inline int Hierarchy::cacheNumberFor(Path path, const Issuer& issuer) const {
    if (path == Path::ReadOnlyCache)
        return kFirstReadOnly + issuer.slot % machine_.gpu->schedulersPerSm;
    return path == Path::ConstantCache ? kConstant : kL1;
}

inline Cache& Hierarchy::cacheFor(Path path, const Issuer& issuer) {
    std::vector<Cache>& caches =
        sms_[issuer.sm < sms_.size() ? issuer.sm : issuer.sm % sms_.size()];
    const std::size_t number = cacheNumberFor(path, issuer);
    while (caches.size() <= number) {
        const CacheShape shape = shapeOfSmCache(static_cast<int>(caches.size()));
        caches.emplace_back().reset(shape);
    }
    return caches[number];
}

inline std::uint64_t Hierarchy::placed(Space space, const Issuer& issuer,
                                       std::uint64_t address) const {
    return space == Space::Local ? localAddressOf(issuer, frameBytes_, address) : address;
}

inline L2Access& Hierarchy::Visit::sendDown(std::uint64_t address, const LineBytes& bytes,
                                            SectorMask sectors, Op op) const {
    L2Access& access = below.emplace_back();
    access.address = address;
    access.bytes = bytes;
    access.account = account;
    access.sectors = sectors;
    access.op = op;
    return access;
}

inline void Hierarchy::Visit::writeBack(SectorMask dirty) const {
    if (dirty != 0)
        sendDown(cache.lastWriteBack().address, cache.lastWriteBack().bytes, dirty, Op::Store);
}

/// What passes L1 by must not leave a stale or newer copy there.
void Hierarchy::bypass(const Visit& visit, const LineTouch& line, std::uint64_t address) const {
    const Footprint& footprint = visit.footprint;
    const bool writes = footprint.op != Op::Load;
    if (writes || footprint.space == Space::Local || machine_.gpu->bypassDropsLine)
        visit.writeBack(
            visit.cache.drop(address, writes ? MissCause::InvalidatedByStore : MissCause::Bypass));
    L2Access& access = visit.sendDown(address, line.wanted, line.moved, footprint.op);
    access.cacheOp = footprint.cacheOp;
    access.repeats = line.repeats;
}

/// Returns the sectors that hit. A write-back goes down before the line's own traffic.
inline SectorMask Hierarchy::serveLine(const Visit& visit, const LineTouch& line,
                                       std::uint64_t address, const Witness* witness) const {
    const Gpu& gpu = *machine_.gpu;
    const Footprint& footprint = visit.footprint;
    Cache& cache = visit.cache;
    if (footprint.path == Path::BypassL1 || footprint.path == Path::Uncached ||
        (footprint.cacheOp == CacheOp::NoAllocate && !cache.holds(address))) {
        bypass(visit, line, address);
        if (witness != nullptr && witness->lookup != nullptr && footprint.path != Path::Uncached)
            witness->lookup->cause = MissCause::Bypass;
        return 0;
    }

    const bool store = footprint.op == Op::Store;
    const bool writeBack =
        footprint.space == Space::Local && gpu.localCaching == LocalCaching::WriteBack;
    const CacheAccess access{address,
                             store || gpu.l1ReadsWrittenBytes ? &line.wanted : nullptr,
                             line.sectors,
                             isEvictFirst(footprint.cacheOp),
                             store && writeBack,
                             witness};
    const CacheResult result = store ? cache.write(access) : cache.read(access, line.moved);
    visit.writeBack(result.writtenBack);
    if (writeBack && !store && access.evictFirst)
        cache.markClean(address, fullSectors(line.wanted));

    const SectorMask goingDown = store && !writeBack ? line.sectors : result.fetched;
    if (goingDown != 0) {
        const std::uint64_t window = footprint.space == Space::Constant ? kConstantWindow : 0;
        L2Access& down =
            visit.sendDown(window + address, line.wanted, goingDown, store ? Op::Store : Op::Load);
        down.cacheOp = footprint.cacheOp;
    }
    return result.hit;
}

WARPSCOPE_INLINE_CALLEES std::uint32_t
Hierarchy::serveInSm(const Footprint& footprint, std::uint64_t shiftBytes, const Issuer& issuer,
                     std::uint32_t account, std::vector<L2Access>& below) {
    if (footprint.lines.empty())
        return 0;
    const Visit visit{footprint, cacheFor(footprint.path, issuer), account, below};
    std::uint32_t hits = 0;
    for (const LineTouch& line : footprint.lines) {
        const std::uint64_t address = placed(footprint.space, issuer, line.address + shiftBytes);
        hits += countSectors(serveLine(visit, line, address, nullptr));
    }
    return hits;
}

SectorMask Hierarchy::queuePartialLine(std::uint64_t address) {
    const std::size_t limit = machine_.gpu->l2PartialLines;
    if (limit == 0)
        return 0;
    if (partialLines_.size() < limit) {
        partialLines_.push_back(address);
        return 0;
    }
    std::swap(address, partialLines_[oldestPartial_]);
    oldestPartial_ = oldestPartial_ + 1 == limit ? 0 : oldestPartial_ + 1;
    l2_.prefetch(partialLines_[std::min(oldestPartial_ + kPrefetchDistance, limit - 1)]);
    return l2_.completeSectors(address);
}

inline SectorMask Hierarchy::serveBelow(const L2Access& access, Traffic& traffic,
                                        const Witness* witness) {
    const std::uint32_t sectors = countSectors(access.sectors) + access.repeats;
    const bool reads = access.op != Op::Store;
    const bool writes = access.op != Op::Load;
    if (l2_.shape().sets == 0) {
        traffic.dramReadSectors += reads ? sectors : 0;
        traffic.dramWriteSectors += writes ? sectors : 0;
        return reads ? access.sectors : 0;
    }

    const CacheAccess inL2{access.address, reads ? nullptr : &access.bytes,
                           access.sectors, isEvictFirst(access.cacheOp),
                           writes,         witness,
                           false};
    const CacheResult result =
        reads ? l2_.read(inL2, widenedTo(machine_.gpu->dramFetchBytes, access.sectors))
              : l2_.write(inL2);
    if (!writes) {
        traffic.l2ReadSectors += sectors;
        traffic.l2ReadHitSectors += countSectors(result.hit);
    } else if (!reads) {
        traffic.l2WriteSectors += sectors;
        traffic.l2WriteHitSectors += countSectors(result.hit);
    } else {
        traffic.l2AtomicSectors += sectors;
    }
    if (result.becamePartial)
        traffic.dramReadSectors += countSectors(queuePartialLine(access.address));
    traffic.dramReadSectors += countSectors(result.fetched);
    traffic.dramWriteSectors += countSectors(result.writtenBack);
    return result.fetched;
}

WARPSCOPE_INLINE_CALLEES void Hierarchy::serveInL2(std::span<const L2Access> accesses,
                                                   std::span<Traffic> accounts) {
    for (std::size_t at = 0; at < accesses.size(); ++at) {
        if (at + kPrefetchDistance < accesses.size())
            l2_.prefetch(accesses[at + kPrefetchDistance].address);
        serveBelow(accesses[at], accounts[accesses[at].account], nullptr);
    }
}

void Hierarchy::serveWithHistory(const Issuer& issuer, RequestIndex index, Outcome* outcome,
                                 Traffic& traffic) {
    const Visit visit{footprint_, cacheFor(footprint_.path, issuer), 0, below_};
    const int readOnlyNumber = cacheNumberFor(footprint_.path, issuer) - kFirstReadOnly;
    for (std::size_t number = 0; number < footprint_.lines.size(); ++number) {
        const LineTouch& touch = footprint_.lines[number];
        LineOutcome unseen;
        LineOutcome& line = outcome != nullptr ? outcome->lines[number] : unseen;
        line.address = placed(footprint_.space, issuer, touch.address);

        below_.clear();
        const Witness inSm{index, &line.l1};
        traffic.l1HitSectors += countSectors(serveLine(visit, touch, line.address, &inSm));
        if (readOnlyNumber > 0 && line.l1.set >= 0)
            line.l1.set += readOnlyNumber * visit.cache.shape().sets;

        for (const L2Access& access : below_) {
            const bool own = &access == &below_.back() &&
                             (access.address == line.address || access.op != Op::Store);
            const Witness inL2{index, own ? &line.l2 : nullptr};
            const SectorMask fetched = serveBelow(access, traffic, &inL2);
            if (own)
                line.dramRead = fetched;
        }
        if (footprint_.path == Path::Uncached && footprint_.op != Op::Load)
            line.dramWritten = touch.moved;
    }
}

Tally Hierarchy::serve(const Request& request, const Issuer& issuer, RequestIndex index,
                       Outcome* outcome) {
    if (outcome != nullptr)
        measureFootprint(machine_, request, footprint_, *outcome);
    else
        measureFootprint(machine_, request, footprint_);

    Tally tally{footprint_.demand};
    if (outcome == nullptr && tracking_ == Tracking::Counters) {
        below_.clear();
        tally.traffic.l1HitSectors = serveInSm(footprint_, 0, issuer, 0, below_);
        serveInL2(below_, {&tally.traffic, 1});
    } else {
        serveWithHistory(issuer, index, outcome, tally.traffic);
    }

    if (outcome != nullptr) {
        outcome->tally = tally;
        for (Pass& pass : outcome->passes)
            pass.address = placed(request.space, issuer, pass.address);
        forEachLane(request.mask, [&](int lane) {
            outcome->addresses[lane] = placed(request.space, issuer, outcome->addresses[lane]);
        });
    }
    return tally;
}

std::size_t Hierarchy::storageBytes() const {
    std::size_t bytes = l2_.storageBytes() + partialLines_.size() * sizeof(std::uint64_t) +
                        sms_.size() * sizeof(std::vector<Cache>);
    for (const std::vector<Cache>& caches : sms_) {
        for (const Cache& cache : caches)
            bytes += cache.storageBytes();
    }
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
    if (static_cast<std::size_t>(sm) >= sms_.size() || number >= sms_[sm].size())
        return {};
    return sms_[sm][number].lineAt(set, way);
}

} // namespace warpscope
