#pragma once

// What the clock found for one launch.

#include "model/ir/timed_code.h"

#include <map>
#include <memory>

namespace warpscope {

struct LaunchTimeline;

/// What a resident warp does in a cycle, by Nsight Compute's reasons.
enum class Stall : std::uint8_t {
    Selected,
    Wait,
    BranchResolving,
    Barrier,
    LongScoreboard,
    ShortScoreboard,
    Gmma,
    LgThrottle,
    MioThrottle,
    TexThrottle,
    MathPipeThrottle,
    NotSelected,
    Drain,
    ImcMiss,
};
inline constexpr int kStallCount = 14;

/// "long_scoreboard"
const char* nameOf(Stall stall);
/// "waiting for global or local memory"
const char* meaningOf(Stall stall);

/// Cycles of warps, by Stall.
using Stalls = std::array<double, kStallCount>;

/// The parts of a GPU that can set a launch's pace.
enum class Unit : std::uint8_t { Issue, Arithmetic, L1AndBanks, L2, Atomics, Dram, BlockStarts };
inline constexpr int kUnitCount = 7;

struct LaunchTime {
    double cycles = 0; ///< From the start of its first block to the end of its last.
    /// How long each Unit is busy. Those of an SM are for the busiest SM.
    std::array<double, kUnitCount> busyCycles{};
    ir::Pipe busiestPipe = ir::Pipe::None;
    /// For each instruction that was issued. Those of the lines add up to the launch's.
    Stalls stalls{};
    std::map<int, Stalls> stallsOfLines;
    double achievedOccupancy = 0;
    double activeLanes = 0;
    /// Of loads that leave the SM: how long one takes, and the mean bytes in flight for each SM.
    double loadCycles = 0;
    double bytesInFlight = 0;
    /// The launch's requests took the clock's order. Otherwise they took that of the rounds, and
    /// the clock followed one SM afterwards.
    bool ordersRequests = false;
    double shareClocked = 1;                        ///< Of the launch's instructions.
    bool hasStraggler = false;                      ///< One block runs on long after the others.
    std::shared_ptr<const LaunchTimeline> timeline; ///< If the run is recorded.

    double busy(Unit unit) const { return busyCycles[static_cast<int>(unit)]; }
};

} // namespace warpscope
