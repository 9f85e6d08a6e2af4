#pragma once

#include "model/executor/warp.h"

namespace warpscope::ir {

/// Finds that a warp has come back to an earlier state, by Brent's method: one state is marked, and
/// the mark moves on after twice as many turns each time. Memory is no part of the state, so the
/// caller must know that it has not changed.
class CycleFinder {
public:
    /// Call it at each backward branch. `polls` is as much of the warp's count as still matters.
    void visit(const Code& code, const Warp& warp, std::uint32_t polls,
               std::uint64_t barriersReleased);

    bool found() const { return found_; }
    /// The cycle passes no barrier, so warps that wait at one wait for ever.
    bool shunsBarriers() const { return found_ && !passesBarriers_; }
    /// The step of its backward branch.
    std::uint32_t outermostLoop() const { return outermostLoop_; }

private:
    std::vector<std::uint64_t> marked_;
    std::vector<std::uint64_t> state_;
    std::uint64_t visits_ = 0;
    std::uint64_t barriersAtMark_ = 0;
    std::uint32_t outermostLoop_ = 0;
    bool found_ = false;
    bool passesBarriers_ = false;
};

} // namespace warpscope::ir
