#pragma once

#include "model/ir/ir.h"

namespace warpscope::ir {

/// What one warp did, in its own order and without any time. The clock follows it afterwards.
struct Trail {
    /// A block that some of its lanes ran.
    struct Visit {
        BlockId block = 0;
        std::uint32_t work = 0; ///< As Effort::instructions counts it.
        std::uint32_t lanes = 0;
    };

    struct Event {
        enum class Kind : std::uint8_t { Request, Arrive, Await };

        Kind kind = Kind::Request;
        std::uint32_t op = 0;     ///< TimedOp::id
        std::uint32_t visits = 0; ///< That came before it.
        /// One phase of one barrier: see meetingKey(). A request has one only if it is a copy whose
        /// bytes that barrier counts.
        std::uint64_t meeting = kNoMeeting;
    };

    static constexpr std::uint64_t kNoMeeting = ~std::uint64_t{0};
    // The barriers of a block. The numbered ones and then the mbarriers, by address, follow these.
    static constexpr std::uint32_t kBlockBarrier = 0;
    static constexpr std::uint32_t kClusterBarrier = 1;
    static constexpr std::uint32_t kFirstNamedBarrier = 2;
    static constexpr std::uint32_t kFirstPhaseBarrier = 256;

    static constexpr std::uint64_t meetingKey(std::uint32_t barrier, std::uint64_t phase) {
        return std::uint64_t{barrier} << 32 | static_cast<std::uint32_t>(phase);
    }

    void add(Event::Kind kind, std::uint32_t op, std::uint64_t meeting = kNoMeeting) {
        events.push_back({kind, op, static_cast<std::uint32_t>(visits.size()), meeting});
    }

    std::vector<Visit> visits;
    std::vector<Event> events;
    std::uint64_t work = 0;   ///< Of all its visits.
    std::uint64_t length = 0; ///< So far, as WarpLength counts it.
    bool finished = false;
};

} // namespace warpscope::ir
