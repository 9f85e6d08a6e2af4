#pragma once

// The clocked part of a launch, cycle by cycle, for the pictures of time.

#include "model/memory/request.h"

#include <vector>

namespace warpscope {

using Cycle = std::int64_t;

/// The furthest that a request goes.
enum class Level : std::uint8_t { Sm, L2, Dram };

/// What a warp does for a while, in the terms of the picture.
enum class Doing : std::uint8_t {
    Runs,
    WaitsForSm, ///< For L1 or shared memory. The next two follow it as the levels do.
    WaitsForL2,
    WaitsForDram,
    Conflict,
    Barrier,
    Queues, ///< For its turn, or for room in a unit.
};
inline constexpr int kDoingCount = 7;

struct LaunchTimeline {
    static constexpr std::uint32_t kNoTrip = ~std::uint32_t{0};

    /// A request on its way.
    struct Trip {
        Cycle issued = 0;
        Cycle served = 0; ///< When L1 or the banks take it.
        Cycle leaves = 0; ///< When its last line has left the SM, or the banks are done with it.
        Cycle done = 0;
        Issuer issuer;
        std::uint32_t bytes = 0; ///< Between the SM and L2.
        Space space = Space::Global;
        Op op = Op::Load;
        Level level = Level::Sm;
        bool conflicts = false;
        std::optional<RequestIndex> request; ///< If it is recorded.
    };

    struct Span {
        Cycle start = 0;
        Cycle end = 0;
        std::uint32_t trip = kNoTrip; ///< That it waits for.
        int line = 0;
        std::uint8_t slot = 0;
        Doing doing = Doing::Runs;
    };

    struct Sm {
        std::vector<Span> spans;   ///< Those of one slot are in order.
        std::vector<Cycle> issues; ///< Ascending.
    };

    /// What one line moves over a channel of DRAM.
    struct Burst {
        Cycle start = 0;
        Cycle end = 0;
        std::uint32_t trip = 0;
        std::uint16_t channel = 0;
        std::uint16_t bytes = 0;
        std::uint16_t wantedBytes = 0; ///< By the request that caused it.
        std::uint8_t bank = 0;
        bool opensRow = false;
        bool writes = false;
    };

    /// Where one SM stands for all, a time in which the bursts of the others fill every channel.
    struct CrowdsTurn {
        Cycle start = 0;
        Cycle end = 0;
        bool writes = false;
    };

    Cycle end = 0;
    std::vector<Sm> sms;
    std::vector<Trip> trips; ///< In the order of issue.
    std::vector<Burst> bursts;
    std::vector<CrowdsTurn> crowdsTurns;
    int channels = 1;
};

} // namespace warpscope
