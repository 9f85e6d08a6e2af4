#include "model/simulation/clock/timed_warp.h"

#include <utility>

namespace warpscope {

void TimedWarp::start(const ir::TimedCode& code, const ir::Trail& trail,
                      const std::vector<std::uint32_t>& requests, Cycle now) {
    *this = {};
    code_ = &code;
    turn_ = code.turns.data();
    trail_ = &trail;
    event_ = trail.events.data();
    endOfEvents_ = event_ + trail.events.size();
    request_ = requests.data();
    startedAt = runsSince = stalledUntil = now;
    issuedAt = now - 1;
    op = &kForLastEvents;
    endOfRange_ = op + 1;
}

std::uint64_t TimedWarp::fetchRange() {
    std::uint64_t work = 0;
    while (ranges_.empty() || ranges_.front().empty()) {
        if (!ranges_.empty()) {
            ranges_ = ranges_.subspan(1);
        } else if (visits_ < trail_->visits.size()) {
            work += trail_->visits[visits_].work;
            enter(trail_->visits[visits_++]);
        } else {
            visits_ = static_cast<std::uint32_t>(trail_->visits.size()) + 1;
            op = event_ != endOfEvents_ ? &kForLastEvents : nullptr;
            endOfRange_ = &kForLastEvents + 1;
            return work;
        }
    }
    op = code_->ops.data() + ranges_.front().first;
    endOfRange_ = code_->ops.data() + ranges_.front().end;
    ranges_ = ranges_.subspan(1);
    return work;
}

void TimedWarp::enter(const ir::Trail::Visit& visit) {
    const ir::TimedTurn* turns = code_->turns.data();
    while (visit.block < turn_->firstBlock || visit.block > turn_->lastBlock)
        turn_ = turns + turn_->outer;
    if (visit.block == turn_->firstBlock)
        turn_ = turns + turn_->next;
    const ir::TimedBlock* block = &code_->blocks[turn_->slotOf(visit.block)];
    for (; block->loop != 0; block = &code_->blocks[turn_->slotOf(visit.block)])
        turn_ = turns + block->loop;
    lanes = visit.lanes;
    ranges_ = block->ops;
}

Awaited TimedWarp::awaited() const {
    Awaited latest;
    for (std::uint32_t boards = op->awaits; boards != 0; boards &= boards - 1)
        latest.keepLater(scoreboards[std::countr_zero(boards)]);
    if (op->kind == ir::TimedOp::Kind::AwaitProducts)
        latest.keepLater(op->amount == 0 ? products : earlierProducts);
    if (op->kind == ir::TimedOp::Kind::AwaitCopies &&
        op->amount < std::min(groupCount_, kGroupsKept))
        latest.keepLater(groups_[(groupCount_ - 1 - op->amount) % kGroupsKept]);
    return latest;
}

/// Groups complete in order.
void TimedWarp::commitCopies() {
    Awaited group = std::exchange(copies, {});
    if (groupCount_ > 0)
        group.keepLater(groups_[(groupCount_ - 1) % kGroupsKept]);
    groups_[groupCount_++ % kGroupsKept] = group;
}

} // namespace warpscope
