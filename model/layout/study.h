#pragma once

// What an arrangement costs those who write and read a tile. Their requests name cells and not
// addresses, so they are made once and then counted under any arrangement, by the memory model's
// own rules and without a run.

#include "model/base/control.h"
#include "model/gpu/settings.h"
#include "model/layout/tile.h"
#include "model/memory/outcome.h"

namespace warpscope::layout {

struct TileRequest {
    LaneMask mask = 0;
    std::array<std::uint32_t, kWarpLanes> cells{}; ///< The first that each lane wants.
    double weight = 1;                             ///< How many requests it stands for.
    std::shared_ptr<const RequestDetail> detail;   ///< The other end of a cp.async.
};

struct TileAccess {
    std::string label; ///< "down columns", or the access as a kernel writes it.
    Op op = Op::Load;
    int bytes = 4; ///< For each lane, from cells that follow one another.
    CacheOp cacheOp = CacheOp::Default;
    std::vector<TileRequest> requests;
};

/// A tile with its accesses, on a GPU.
struct Bench {
    Machine machine;
    Tile tile;
    std::vector<TileAccess> accesses;
    Arrangement given;  ///< The one that the scenario has.
    std::string caveat; ///< A sentence on accesses that are left out, or empty.
};

/// What all the writes of a tile cost together, or all its reads.
struct SideCost {
    double requests = 0;
    double transactions = 0;
    double idealTransactions = 0;
    std::optional<std::size_t> narrowed; ///< An access whose vectors the arrangement breaks up.
    std::size_t worstAccess = 0;
    std::size_t worstRequest = 0;

    double cost() const { return requests == 0 ? 1 : transactions / idealTransactions; }
    bool ideal() const { return !narrowed && cost() <= 1; }
};

struct Study {
    std::shared_ptr<const Bench> bench;
    Arrangement arrangement;
    PlacedTile placed;
    /// For each access, the widest pieces of it that are whole and aligned.
    std::vector<int> pieceBytes;
    SideCost write;
    SideCost read;

    bool ideal() const { return write.ideal() && read.ideal(); }
    std::uint64_t addressOf(std::uint32_t cell) const;
    /// What becomes of one request: an outcome for each of its pieces.
    std::vector<Outcome> outcomesOf(std::size_t access, std::size_t request) const;
};

/// Throws InputError if the arrangement does not suit the tile.
Study study(std::shared_ptr<const Bench> bench, const Arrangement& arrangement);

/// The arrangement and both costs, in sentences.
std::string summaryOf(const Study& study);

/// The smallest arrangement that makes both sides ideal, and the simplest of those. If there is
/// none, the cheapest.
Study bestStudy(const std::shared_ptr<const Bench>& bench, const Control& control = {});

} // namespace warpscope::layout
