#pragma once

#include "model/gpu/occupancy.h"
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
};

enum class CacheLevel { L1, ReadOnly, Constant, L2 };

struct CacheShape {
    int sets = 0; ///< Zero where the GPU lacks this cache.
    int ways = 0;
    int lineBytes = kLineBytes;
};

struct CachedLine {
    std::uint64_t address = 0;
    SectorMask valid = 0; ///< None for an empty way.
    SectorMask dirty = 0;
    RequestIndex fetchedBy = 0;
};

/// Which warp's local memory a line belongs to, and the offset in its threads' frames.
struct LocalPlace {
    int sm = 0;
    int slot = 0;
    std::uint64_t frameOffset = 0;
};
std::optional<LocalPlace> localPlaceOf(std::uint64_t address);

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

    const Machine& machine() const;
    CacheShape shapeOf(CacheLevel level) const;
    int setOf(CacheLevel level, std::uint64_t address) const;
    CachedLine lineAt(CacheLevel level, int sm, int set, int way) const;
};

} // namespace warpscope
