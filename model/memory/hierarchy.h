#pragma once

#include "model/gpu/occupancy.h"
#include "model/memory/address_map.h"
#include "model/memory/cache.h"
#include "model/memory/footprint.h"

#include <span>

namespace warpscope {

/// Sectors of one line on their way from an SM to L2.
struct L2Access {
    std::uint64_t address = 0;
    LineBytes bytes{};
    std::uint32_t account = 0; ///< Index of the tally to charge.
    SectorMask sectors = 0;
    Op op = Op::Load;
    CacheOp cacheOp = CacheOp::Default;
    std::uint8_t repeats = 0; ///< As in LineTouch.
};

enum class CacheLevel { L1, ReadOnly, Constant, L2 };

/// Every cache of a GPU. A copy is a checkpoint. An SM's caches are allocated when it is first
/// used.
class Hierarchy {
public:
    enum class Tracking {
        Counters,
        History, ///< Also remembers who fetched each line and why lines left, for outcomes.
    };

    Hierarchy(Machine machine, Tracking tracking);

    /// Empties every L1 and gives it this launch's size. L2 is kept.
    void beginLaunch(const Occupancy& occupancy);

    /// Takes a request all the way down. Asking for an outcome needs Tracking::History.
    Tally serve(const Request& request, const Issuer& issuer, RequestIndex index,
                Outcome* outcome = nullptr);

    // The same in two halves, for speed, under Tracking::Counters. Different SMs may be served on
    // different threads, and L2 beside them, since nothing that L2 does changes an L1.

    /// Serves the footprint moved by `shiftBytes` (modulo 2^64), and appends what goes on to L2.
    /// Returns the sectors that hit.
    std::uint32_t serveInSm(const Footprint& footprint, std::uint64_t shiftBytes,
                            const Issuer& issuer, std::uint32_t account,
                            std::vector<L2Access>& below);
    void serveInL2(std::span<const L2Access> accesses, std::span<Traffic> accounts);

    /// About what a copy would take.
    std::size_t storageBytes() const;

    const Machine& machine() const { return machine_; }
    /// Each scheduler has a read-only cache of its own: their sets are numbered one after another.
    CacheShape shapeOf(CacheLevel level) const;
    int setOf(CacheLevel level, std::uint64_t address) const;
    CachedLine lineAt(CacheLevel level, int sm, int set, int way) const;

private:
    // An SM's caches, in this order. The read-only ones come last.
    static constexpr int kL1 = 0;
    static constexpr int kConstant = 1;
    static constexpr int kFirstReadOnly = 2;

    /// One request on its way through an SM.
    struct Visit {
        const Footprint& footprint;
        Cache& cache;
        std::uint32_t account;
        std::vector<L2Access>& below;

        L2Access& sendDown(std::uint64_t address, const LineBytes& bytes, SectorMask sectors,
                           Op op) const;
        /// Of the line that the cache has just given up.
        void writeBack(SectorMask dirty) const;
    };

    CacheShape shapeOfSmCache(int number) const;
    int cacheNumberFor(Path path, const Issuer& issuer) const;
    Cache& cacheFor(Path path, const Issuer& issuer);
    std::uint64_t placed(Space space, const Issuer& issuer, std::uint64_t address) const;

    SectorMask serveLine(const Visit& visit, const LineTouch& line, std::uint64_t address,
                         const Witness* witness) const;
    void bypass(const Visit& visit, const LineTouch& line, std::uint64_t address) const;
    /// Returns the sectors read from DRAM.
    SectorMask serveBelow(const L2Access& access, Traffic& traffic, const Witness* witness);
    /// Returns the sectors that DRAM supplied to complete the line that this one displaced.
    SectorMask queuePartialLine(std::uint64_t address);
    void serveWithHistory(const Issuer& issuer, RequestIndex index, Outcome* outcome,
                          Traffic& traffic);

    Machine machine_;
    Tracking tracking_;
    std::uint64_t l1Bytes_ = 0;
    std::uint64_t frameBytes_ = 0;
    std::vector<std::vector<Cache>> sms_;
    alignas(64) Cache l2_; ///< On host cache lines of its own, since it has its own thread.
    std::vector<std::uint64_t> partialLines_; ///< A ring of the lines of L2 last written in part.
    std::size_t oldestPartial_ = 0;
    Footprint footprint_; ///< Storage that serve() reuses.
    std::vector<L2Access> below_;
};

} // namespace warpscope
