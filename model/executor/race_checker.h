#pragma once

// Finds, from addresses alone, races in the shared memory of one cluster, and reads of bytes that
// nobody wrote. The lanes of one warp run in lockstep here, so they never race.
//
// Each warp has a vector clock, which says how much of every other warp's work it has seen the end
// of. Arriving at a barrier hands that knowledge to the barrier, and passing it takes the knowledge
// over. Two accesses race if the later one's warp does not know of the earlier. The bulk copies
// that signal one mbarrier count as one more warp, of which only those who wait there learn.

#include "model/memory/request.h"

#include <vector>

namespace warpscope::ir {

class RaceChecker {
public:
    using Clock = std::vector<std::uint32_t>;

    struct Touch {
        std::uint32_t step = 0; ///< The instruction.
        int thread = -1;        ///< In its block.
        std::uint64_t block = 0;
        std::uint64_t ordinal = 0; ///< Among its warp's requests.
        int agent = 0;             ///< Whose work it is: a warp's, or an mbarrier's copies'.
        std::uint32_t time = 0;    ///< On that agent's clock.
        Op op = Op::Load;
        bool isVolatile = false;
        bool mayBeUnwritten = false; ///< A tile's unused part is read along with the rest.
    };

    struct Hazard {
        Touch touch;
        std::optional<Touch> rival; ///< None for a read of unwritten bytes.
        int rank = 0;               ///< Of the block whose memory it is.
        std::uint64_t address = 0;
    };

    /// `granuleBytes` is the narrowest access that the kernel makes.
    RaceChecker(int granuleBytes, int blocks, int warpsPerBlock);

    int agentOf(int rank, int warp) const { return rank * warpsPerBlock_ + warp; }
    std::uint32_t timeOf(int agent) const { return clocks_[agent][agent]; }
    /// The warp arrives at a barrier.
    void release(int agent, Clock& barrier);
    /// The warp passes a barrier.
    void acquire(int agent, const Clock& barrier);
    /// All warps of a block meet.
    void meet(int rank);
    /// Makes the touch a copy's, which ends when the barrier's phase does. `copies` is the
    /// barrier's agent, or negative before its first copy.
    void handToCopies(Touch& touch, int& copies, Clock& barrier);

    /// Returns the first race that these bytes complete. `issuer` is the warp's agent, and
    /// `unaskedBytes` has a bit for each of the first 32 bytes that is left out.
    std::optional<Hazard> check(int issuer, const Touch& touch, int rank, std::uint64_t address,
                                std::uint32_t bytes, std::uint32_t unaskedBytes = 0);
    /// The usual load, for speed: it notes the lanes' reads as check() would, as long as a write
    /// that they know of comes before each. Returns the lanes from the first that needs check().
    /// `ofWarp` is the touch of lane 0.
    LaneMask readSafely(const Touch& ofWarp, int rank, const Request& request, LaneMask lanes);
    /// Reads of unwritten bytes that have not turned out to be races.
    std::vector<Hazard> takeUnwrittenReads();

private:
    struct Cell {
        Touch write;
        Touch read;
        Touch readByAnotherWarp;
    };

    int granuleShift_;
    int warpsPerBlock_;
    int agentCount_;
    std::vector<Clock> clocks_;            ///< By warp.
    std::vector<std::vector<Cell>> cells_; ///< By rank.
    std::vector<Hazard> unwrittenReads_;
};

} // namespace warpscope::ir
