#pragma once

#include "model/memory/hierarchy.h"
#include "model/simulation/counts/report.h"

#include <deque>

namespace warpscope {

/// One request in brief: enough for timelines, charts and searches without a replay.
struct RecordedRequest {
    Issuer issuer;
    std::uint32_t launch = 0;
    std::uint32_t site = 0;
    std::uint32_t barriersPassed = 0; ///< By its block, before it.
    std::uint16_t transactions = 0;
    std::uint16_t idealTransactions = 0;
    std::uint16_t sectors = 0;
    std::uint16_t l1HitSectors = 0;
    std::uint16_t l2ReadSectors = 0;
    std::uint16_t l2ReadHitSectors = 0;
    std::uint16_t dramSectors = 0;    ///< Read and written.
    std::uint16_t l2WriteSectors = 0; ///< Written, or updated by atomics.
    std::uint32_t phase = 0;          ///< As in Request.

    double cost() const {
        return idealTransactions == 0 ? 1.0 : 1.0 * transactions / idealTransactions;
    }
};

/// A stretch of a run's requests, bounded in size, with checkpoints of the caches. It never changes
/// once the run has returned it. To reach a request outside it, run again with
/// RunOptions::recordFrom.
class Recording {
public:
    RequestIndex first() const { return first_; }
    RequestIndex end() const { return first_ + entries_.size(); }
    bool contains(RequestIndex index) const { return index >= first() && index < end(); }
    /// Requests that the whole run made. A sampled run counts those before its first cut.
    RequestIndex runLength() const { return runLength_; }

    const RecordedRequest& at(RequestIndex index) const { return entries_[index - first_].record; }
    /// With its addresses.
    Request request(RequestIndex index) const;

    /// Lists what a copy in a web worker needs: see app/crossing.
    template <typename Archive>
    void serialize(Archive& archive) {
        archive(first_, runLength_, entries_, patterns_, causes_, occupancies_, checkpoints_);
    }

private:
    friend class Recorder;
    friend class Playhead;

    /// What most requests share with an earlier one.
    struct Pattern {
        std::array<std::uint64_t, kWarpLanes> offsets{};
        std::shared_ptr<const RequestDetail> detail;
    };

    struct Entry {
        RecordedRequest record;
        std::uint64_t base = 0;
        std::uint32_t pattern = 0;
        std::uint32_t firstCauses = 0;
        LaneMask mask = 0;
        Space space = Space::Global;
        Op op = Op::Load;
        CacheOp cacheOp = CacheOp::Default;
        std::uint8_t bytes = 0;
    };

    /// Everything that a replay needs to go on from request `next`.
    struct Checkpoint {
        Hierarchy caches;
        Counters counters;
        RequestIndex next = 0;
        std::uint32_t launchesBegun = 0;
    };

    Tally advance(Checkpoint& state, std::uint32_t launch, const Request& request,
                  const Issuer& issuer, Outcome* outcome) const;
    void addCauses(RequestIndex index, Outcome& outcome) const;

    RequestIndex first_ = 0;
    RequestIndex runLength_ = 0;
    std::deque<Entry> entries_;
    std::deque<Pattern> patterns_;
    /// For each line of each request. A replay could not work them out without the caches'
    /// history, which is far larger.
    std::deque<LineCauses> causes_;
    std::vector<Occupancy> occupancies_; ///< Per launch.
    std::vector<std::shared_ptr<const Checkpoint>> checkpoints_;
};

/// The state of a run just after one request.
struct Step {
    RequestIndex index = 0;
    RecordedRequest record;
    Request request;
    Outcome outcome;
    Counters before; ///< Of all earlier requests.
    Counters soFar;  ///< With this one.
};

/// A position in a recording. It moves by replaying from the nearest checkpoint.
class Playhead {
public:
    /// Starts at the first request. The recording must not be empty.
    explicit Playhead(std::shared_ptr<const Recording> recording);

    /// The index is clamped to the recording.
    const Step& seek(RequestIndex index);
    const Step& step() const { return step_; }
    /// The caches just after the step.
    const Hierarchy& caches() const { return state_.caches; }

private:
    std::shared_ptr<const Recording> recording_;
    Recording::Checkpoint state_;
    Step step_;
};

} // namespace warpscope
