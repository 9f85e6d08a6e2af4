#pragma once

// Time. Warps follow their trails, and each scheduler issues one instruction a cycle from a warp
// that can go: the one that it issued last, or else the oldest. A request's whole way is worked out
// when it is issued, so the only events are issues, and the clock leaps from one to the next.

#include "model/base/control.h"
#include "model/simulation/clock/off_chip.h"
#include "model/simulation/clock/tape.h"
#include "model/simulation/counts/launch_time.h"

#include <functional>

namespace warpscope {

struct ClockPlan {
    const Gpu& gpu;
    const ir::TimedCode& code;
    const Tape& tape;
    const ServedLog& log;
    const Control& control;
    /// Takes a number from Tape::Block::requests, and returns that request's entry in the log.
    std::function<const ServedLog::Entry&(std::uint32_t number, const Issuer&)> serve;
    int sms = 1;
    int blocksPerSm = 1;
    double busyShare = 1;                 ///< Of the GPU's SMs, clocked or not.
    std::size_t blocks = ~std::size_t{0}; ///< The most that it takes from the tape.
    std::optional<Crowd> crowd;
    double blockStartCycles = 0;
    std::uint64_t mostInstructions = ~std::uint64_t{0};
    LaunchTimeline* timeline = nullptr;
};

/// How far the clock has got. Work is as Effort::instructions counts it.
struct Milestone {
    Cycle cycle = 0;
    std::uint64_t work = 0;
};

struct Clocked {
    Milestone end;
    /// A third of the way, when the warps have fallen out of their common start.
    Milestone settled;
    bool reachesEnd =
        true; ///< Otherwise it stopped in full flow, where the tape or its patience ended.
    Cycle longestBlock = 0;
    std::uint64_t instructions = 0;
    std::uint64_t lanes = 0;      ///< Summed over instructions.
    std::uint64_t warpCycles = 0; ///< Summed over resident warps,
    std::uint64_t smCycles = 0;   ///< and over SMs while they have any.
    std::array<double, kUnitCount> busyCycles{};
    ir::Pipe busiestPipe = ir::Pipe::None;
    using StallCycles = std::array<std::uint64_t, kStallCount>;
    std::vector<StallCycles> stallsOfOps;
    /// Through L1 and the banks. Fewer are taken where a compiler would merge accesses.
    std::uint64_t passesCounted = 0;
    std::uint64_t passesTaken = 0;
    // Of loads that leave their SM.
    std::uint64_t loads = 0;
    std::uint64_t loadCycles = 0;
    std::uint64_t byteCycles = 0;
};

Clocked runClock(const ClockPlan& plan);

} // namespace warpscope
