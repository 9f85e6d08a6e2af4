#pragma once

#include "model/gpu/occupancy.h"
#include "model/memory/address_map.h"
#include "model/memory/cache.h"
#include "model/memory/footprint.h"
#include "model/memory/line_queue.h"
#include "model/memory/placement.h"

namespace warpscope {

enum class CacheLevel { L1, ReadOnly, Constant, L2 };

/// Why one line of a request missed, if it did.
struct LineCauses {
    MissCause l1 = MissCause::None;
    MissCause l2 = MissCause::None;
};

/// Every cache of a GPU. A copy is a checkpoint.
class Hierarchy {
public:
    enum class Tracking {
        Counters,
        Fetchers, ///< Also who fetched each line, for outcomes whose misses have no cause.
        History,  ///< Also why lines left, which takes ten times the memory.
    };

    /// Of no use until serialize() has filled it.
    Hierarchy() = default;
    Hierarchy(Machine machine, Tracking tracking);
    /// A copy under Tracking::Fetchers.
    Hierarchy withoutHistory() const;

    /// A copy that will be sent only the lines of one in `share` of L2's sets.
    Hierarchy forShareOfSets(std::size_t share) const;

    /// Empties every L1 and gives it this launch's size. L2 is kept.
    void beginLaunch(const Occupancy& occupancy);

    /// Takes a request all the way down. An outcome needs more than Tracking::Counters.
    Tally serve(const Request& request, const Issuer& issuer, RequestIndex index,
                Outcome* outcome = nullptr);
    /// Of the lines of the request that serve() took last, under Tracking::History.
    std::span<const LineCauses> lastCauses() const { return causes_; }

    // The same in three stages, for speed, under Tracking::Counters. Each takes many lines at a
    // time, so that the host can fetch their tags meanwhile. Different SMs may be served on
    // different threads, and L2 beside them, since nothing that L2 does changes an L1.

    void plan(const Footprint& footprint, std::uint32_t account, Route& route) const;
    /// Queues the route's lines, moved by `shiftBytes` (modulo 2^64), for the issuer's SM.
    void enqueue(const Route& route, std::uint64_t shiftBytes, const Issuer& issuer,
                 LineQueue& forSm) {
        const std::uint32_t number = cacheFor(route.path, issuer);
        if (route.space == Space::Local) [[unlikely]]
            return enqueueLocal(route, issuer, forSm);
        LineAccess* queued = forSm.roomFor(route.lines.size());
        forSm.keep(route.lines.size());
        Cache& cache = smCaches_[number];
        for (const LineAccess& line : route.lines) {
            *queued = line;
            queued->address = line.address + shiftBytes;
            queued->cache = static_cast<std::uint16_t>(number);
            if (!passesBy(line.handling))
                queued->place = cache.locate(queued->address);
            ++queued;
        }
    }
    /// Each line adds at most this many to the queue for L2: a write-back, and itself.
    static constexpr std::size_t kMostSentDownPerLine = 2;
    /// These two empty the queue that they serve.
    void serveInSm(LineQueue& forSm, std::span<Traffic> accounts, LineQueue& forL2);
    void serveInL2(LineQueue& forL2, std::span<Traffic> accounts);

    /// Of this launch's atomics, the share that the busiest slice of L2 has had.
    double busiestSliceShare() const;

    /// About what a copy would take.
    std::size_t storageBytes() const;

    const Machine& machine() const { return machine_; }
    /// Each scheduler has a read-only cache of its own: their sets are numbered one after another.
    CacheShape shapeOf(CacheLevel level) const;
    int setOf(CacheLevel level, std::uint64_t address) const;
    CachedLine lineAt(CacheLevel level, int sm, int set, int way) const;

    /// Lists what a copy in a web worker needs: see app/crossing.
    template <typename Archive>
    void serialize(Archive& archive) {
        archive(machine_, tracking_, l1Bytes_, frameBytes_, smCount_, cachesPerSm_, smCaches_,
                histories_, l2_, dramFills_, partialLines_, mostPartialLines_, oldestPartial_,
                placement_, atomicsOfPieces_);
    }

private:
    // An SM's caches, in this order. The read-only ones come last.
    static constexpr int kL1 = 0;
    static constexpr int kConstant = 1;
    static constexpr int kFirstReadOnly = 2;

    CacheShape shapeOfSmCache(int number) const;

    std::uint32_t cacheFor(Path path, const Issuer& issuer) const {
        const std::uint32_t first =
            (issuer.sm < smCount_ ? issuer.sm : issuer.sm % smCount_) * cachesPerSm_;
        if (path == Path::ReadOnlyCache)
            return first + kFirstReadOnly + issuer.slot % (cachesPerSm_ - kFirstReadOnly);
        return first + (path == Path::ConstantCache ? kConstant : kL1);
    }

    /// The tags of a large L2 do not fit in the host's caches, so they are asked for this far
    /// ahead.
    static constexpr std::size_t kLinesAhead = 16;

    // In hierarchy_serving.cpp.
    void enqueueLocal(const Route& route, const Issuer& issuer, LineQueue& forSm);
    unsigned serveLine(const LineAccess& line, const Witness* witness, LineQueue& forL2);
    void bypass(const LineAccess& line, const Witness* witness, LineQueue& forL2);
    unsigned serveBelow(const LineAccess& line, Traffic& traffic, const Witness* witness);
    unsigned queuePartialLine(std::uint64_t address);
    void serveWitnessed(RequestIndex index, Outcome* outcome, Traffic& traffic);

    Machine machine_;
    Tracking tracking_ = Tracking::Counters;
    std::uint64_t l1Bytes_ = 0;
    std::uint64_t frameBytes_ = 0;
    std::uint32_t smCount_ = 0;
    std::uint32_t cachesPerSm_ = 0;
    std::vector<Cache> smCaches_;
    std::vector<LineHistory> histories_; ///< Of each of those and then of L2, or none.
    Cache l2_;
    std::array<SectorMask, kWholeLine + 1> dramFills_{}; ///< What a miss of these sectors fetches.
    std::vector<std::uint64_t> partialLines_; ///< A ring of the lines of L2 last written in part.
    std::size_t mostPartialLines_ = 0;
    std::size_t oldestPartial_ = 0;
    Placement placement_;
    /// By piece of L2, modulo its size. It is empty until the launch's first atomic.
    std::vector<std::uint64_t> atomicsOfPieces_;
    // Storage that serve() reuses.
    Footprint footprint_;
    Route route_;
    LineQueue forSm_;
    LineQueue forL2_;
    std::vector<LineCauses> causes_;
};

} // namespace warpscope
