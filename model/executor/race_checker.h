#pragma once

#include "model/memory/request.h"

#include <vector>

namespace warpscope::ir {

/// Finds, from addresses alone, shared-memory races between the warps of one block and reads of
/// bytes that nobody wrote. The lanes of one warp run in lockstep here, so they never race.
class RaceChecker {
public:
    struct Touch {
        std::uint32_t step = 0; ///< The instruction.
        int thread = -1;
        std::uint32_t barriersPassed = 0;
        std::uint64_t ordinal = 0; ///< Among its warp's requests.
        Op op = Op::Load;
        bool isVolatile = false;
    };

    struct Hazard {
        Touch touch;
        std::optional<Touch> rival; ///< None for a read of unwritten bytes.
        std::uint64_t address = 0;
    };

    /// `granuleBytes` is the narrowest access that the kernel makes.
    explicit RaceChecker(int granuleBytes) : granuleBytes_(granuleBytes) {}

    /// `touch.thread` is that of lane 0. Returns the first race that the request completes.
    /// `unaskedBytes` has a bit for each byte of a lane that is left out.
    std::optional<Hazard> check(const Request& request, const Touch& touch,
                                std::uint32_t unaskedBytes);
    /// At a barrier or the block's end: reads of bytes that are unwritten still. The others were
    /// races.
    std::vector<Hazard> takeUnwrittenReads();

private:
    struct Cell {
        Touch write;
        Touch read;
        Touch readByAnotherWarp;
    };

    std::optional<Touch> visit(Cell& cell, const Touch& touch);

    int granuleBytes_;
    std::vector<Cell> cells_;
    std::vector<Hazard> unwrittenReads_;
};

} // namespace warpscope::ir
