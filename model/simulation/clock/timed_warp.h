#pragma once

#include "model/executor/trail.h"
#include "model/simulation/counts/launch_time.h"
#include "model/simulation/recording/launch_timeline.h"

namespace warpscope {

/// Something that a warp may have to wait for.
struct Awaited {
    Cycle until = 0;
    Stall stall = Stall::Wait;
    Doing doing = Doing::Runs;
    std::uint32_t trip = LaunchTimeline::kNoTrip;

    void keepLater(const Awaited& other) {
        if (other.until > until)
            *this = other;
    }
};

/// Where a warp has got to on its trail, and what it has started that is not done.
class TimedWarp {
public:
    using Event = ir::Trail::Event;

    /// Issued for events that no instruction has claimed by the end of the trail.
    static constexpr ir::TimedOp kForLastEvents{ir::TimedOp::Kind::Access};

    void start(const ir::TimedCode& code, const ir::Trail& trail,
               const std::vector<std::uint32_t>& requests, Cycle now);

    /// Moves on to the next instruction, and returns the work of the blocks that it entered. At the
    /// trail's end there is no instruction.
    std::uint64_t fetch() {
        if (++op == endOfRange_)
            return fetchRange();
        return 0;
    }

    /// The next event, if it is one of the current instruction's. An instruction whose lanes go
    /// different ways has several.
    const Event* takeEvent() {
        if (event_ == endOfEvents_)
            return nullptr;
        // A block may start before the last instructions of the one before it have run.
        const bool isOwn = event_->op == op->id && (takenIn_ == 0 ? event_->visits <= visits_ + 1
                                                                  : event_->visits == takenIn_);
        if (!isOwn && event_->visits >= visits_)
            return nullptr;
        takenIn_ = isOwn ? event_->visits : 0;
        return event_++;
    }
    void beginIssue() { takenIn_ = 0; }
    std::uint32_t takeRequest() { return *request_++; }

    /// The latest of what the current instruction needs.
    Awaited awaited() const;
    void commitCopies();
    bool isCutOff() const { return !trail_->finished; }

    const ir::TimedOp* op = nullptr;
    std::uint32_t lanes = 0;
    Cycle startedAt = 0;
    Cycle runsSince = 0;
    // Its wait for the current instruction, in the order of its parts.
    Cycle issuedAt = 0;
    Cycle stalledUntil = 0;
    Cycle branchesUntil = 0;
    Awaited atBarrier;
    Awaited forResults;

    Awaited chained; ///< The last chained result.
    Cycle storedAt = 0;
    Cycle drainedAt = 0; ///< When its last access has left the queue.
    std::array<Awaited, ir::kScoreboards> scoreboards;
    Awaited copies; ///< Since the last commit.
    Awaited products;
    Awaited earlierProducts; ///< Those before its last wait for any.

private:
    static constexpr std::size_t kGroupsKept = 8;

    std::uint64_t fetchRange();
    void enter(const ir::Trail::Visit& visit);

    const ir::TimedCode* code_ = nullptr;
    const ir::TimedTurn* turn_ = nullptr;
    const ir::Trail* trail_ = nullptr;
    const ir::TimedOp* endOfRange_ = nullptr;
    std::span<const ir::OpRange> ranges_; ///< That are left of its block.
    const Event* event_ = nullptr;
    const Event* endOfEvents_ = nullptr;
    const std::uint32_t* request_ = nullptr;
    std::uint32_t visits_ = 0;
    std::uint32_t takenIn_ = 0;
    std::array<Awaited, kGroupsKept> groups_;
    std::size_t groupCount_ = 0;
};

} // namespace warpscope
