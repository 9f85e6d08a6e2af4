#include "model/simulation/clock/timed_sm.h"

#include "model/base/rounding.h"
#include <utility>

namespace warpscope {
namespace {

using OpKind = ir::TimedOp::Kind;

/// In the picture, a shorter wait is part of running.
constexpr Cycle kShortestDrawnWait = 6;

/// The shared memory of earlier GPUs serves one word to a lane, and they have no L1.
constexpr int kFirstWithWideAccesses = 20;

bool queuesForL1(const ir::TimedOp& op) {
    return op.kind == OpKind::Access || op.kind == OpKind::Copy || op.kind == OpKind::Exchange;
}

Stall throttleOf(Space space) {
    if (space == Space::Texture || space == Space::Surface)
        return Stall::TexThrottle;
    return space == Space::Global || space == Space::Local ? Stall::LgThrottle : Stall::MioThrottle;
}

} // namespace

TimedSm::TimedSm(Surroundings& all, int number, int warpsPerBlock)
    : all_(all), gpu_(all.plan.gpu), number_(number), warpsPerBlock_(warpsPerBlock),
      mergesAccesses_(gpu_.computeCapability >= kFirstWithWideAccesses),
      drawn_(all.plan.timeline != nullptr ? &all.plan.timeline->sms[number] : nullptr),
      memory_(gpu_, all.offChip, all.arrivals, all.plan.busyShare),
      residents_(all.plan.blocksPerSm), warps_(residents_.size() * warpsPerBlock) {
    schedulers_.assign(gpu_.schedulersPerSm,
                       {gpu_, static_cast<int>(dividedUp(warps_.size(), gpu_.schedulersPerSm))});
    next_ = schedulers_.data();
    const auto pipeOf = [&](int lanes, int latency) {
        return PipeTimes{std::max(1, kWarpLanes * gpu_.schedulersPerSm / lanes), latency};
    };
    const int latency = gpu_.arithmeticLatencyCycles;
    pipes_ = {PipeTimes{0, latency},
              pipeOf(gpu_.fp32LanesPerSm, latency),
              pipeOf(gpu_.integerLanesPerSm, latency),
              pipeOf(gpu_.integerLanesPerSm, latency),
              pipeOf(gpu_.fp64LanesPerSm, gpu_.fp64LatencyCycles),
              pipeOf(gpu_.specialLanesPerSm, gpu_.specialLatencyCycles),
              PipeTimes{0, gpu_.tensorLatencyCycles}};
}

void TimedSm::startBlock(int seat, const Tape::Block& block, Cycle now) {
    Resident& resident = residents_[seat];
    resident.block = &block;
    resident.startedAt = now;
    resident.liveWarps = 0;
    resident.meetings.clear();
    firstStart_ = std::min(firstStart_, now);
    for (int number = 0; number < std::ssize(block.trails); ++number) {
        for (const TimedWarp::Event& event : block.trails[number].events) {
            if (event.meeting != ir::Trail::kNoMeeting &&
                event.kind != TimedWarp::Event::Kind::Await)
                ++resident.meetings[event.meeting].missing;
        }
        const int slot = seat * warpsPerBlock_ + number;
        TimedWarp& warp = warps_[slot];
        warp.start(all_.plan.code, block.trails[number], block.requests[number], now);
        all_.result.end.work += warp.fetch();
        resident.liveWarps += warp.op != nullptr ? 1 : 0;
        schedulerOf(slot).seat(seatOf(slot), births_++);
        offer(slot);
    }
    for (WarpScheduler& scheduler : schedulers_)
        scheduler.choose();
    chooseScheduler();
}

/// Tells the warp's scheduler when its next instruction can go.
void TimedSm::offer(int slot) {
    TimedWarp& warp = warps_[slot];
    if (warp.op == nullptr)
        return schedulerOf(slot).setReady(seatOf(slot), kNever, 0);
    const ir::TimedOp& op = *warp.op;
    warp.forResults = warp.awaited();
    if (op.chained && warp.chained.stall == Stall::Wait)
        warp.stalledUntil = std::max(warp.stalledUntil, warp.chained.until);
    else if (op.chained)
        warp.forResults.keepLater(warp.chained);
    const Cycle ready = std::max(std::max(warp.stalledUntil, warp.branchesUntil),
                                 std::max(warp.atBarrier.until, warp.forResults.until));
    const auto pipe = op.kind == OpKind::Product ? ir::Pipe::None : op.pipe;
    schedulerOf(slot).setReady(seatOf(slot), ready,
                               queuesForL1(op) ? WarpScheduler::kMemoryQueue
                                               : static_cast<std::uint8_t>(pipe));
}

void TimedSm::chooseScheduler() {
    next_ = &*std::ranges::min_element(schedulers_, {}, &WarpScheduler::nextAt);
}

bool TimedSm::takeEvents(int slot, Cycle now, Awaited& result, Queued& queued) {
    TimedWarp& warp = warps_[slot];
    bool goesOn = true;
    warp.beginIssue();
    while (const TimedWarp::Event* event = goesOn ? warp.takeEvent() : nullptr) {
        if (event->kind == TimedWarp::Event::Kind::Request) {
            result.keepLater(request(slot, *event, now, queued));
        } else if (event->kind == TimedWarp::Event::Kind::Await) {
            goesOn = await(slot, event->meeting);
        } else {
            barrierFreeAt_ = std::max(barrierFreeAt_, now) + gpu_.barrierCyclesPerWarp;
            Awaited arrives{barrierFreeAt_ + gpu_.barrierLatencyCycles - gpu_.barrierCyclesPerWarp,
                            Stall::Barrier, Doing::Barrier};
            if (event->meeting >> 32 >= ir::Trail::kFirstPhaseBarrier)
                arrives.keepLater(warp.copies);
            arrive(slot, event->meeting, arrives);
        }
    }
    return goesOn;
}

/// They take no turn at the scheduler, so they go with the instruction before them.
bool TimedSm::passMerged(int slot, Cycle now) {
    TimedWarp& warp = warps_[slot];
    bool goesOn = true;
    while (goesOn && warp.op != nullptr && isFree(*warp.op) && warp.atBarrier.until <= now) {
        Awaited result;
        Queued queued;
        goesOn = takeEvents(slot, now, result, queued);
        if (warp.op->sets != ir::kNoScoreboard)
            warp.scoreboards[warp.op->sets].keepLater(result);
        all_.result.end.work += warp.fetch();
    }
    return goesOn;
}

std::optional<TimedSm::FreeSeat> TimedSm::issue() {
    WarpScheduler& scheduler = *next_;
    const Cycle now = scheduler.nextAt;
    const int slot = scheduler.next * static_cast<int>(schedulers_.size()) +
                     static_cast<int>(next_ - schedulers_.data());
    TimedWarp& warp = warps_[slot];
    const ir::TimedOp& op = *warp.op;
    const Cycle throttled = account(slot, scheduler, now);
    scheduler.issue();
    warp.issuedAt = now;
    warp.stalledUntil = now + op.stallCycles;

    Awaited result = compute(warp, scheduler, now);
    Queued queued{now + 1};
    if (op.kind == OpKind::Exchange) {
        queued.readAt = memory_.exchange(now);
        result = {queued.readAt + gpu_.sharedLatencyCycles, Stall::ShortScoreboard,
                  Doing::WaitsForSm};
    }
    bool goesOn = takeEvents(slot, now, result, queued);
    // An access takes its turn even if its predicate leaves it no lane.
    if (op.kind == OpKind::Access && op.constant == ir::TimedOp::Constant::None &&
        !queued.hasRequest) {
        queued.readAt = memory_.exchange(now);
        result.until = queued.readAt + gpu_.sharedLatencyCycles;
    }
    if (queuesForL1(op)) {
        scheduler.enqueue(queued.readAt);
        warp.drainedAt = queued.readAt;
        stallsOf(op)[static_cast<int>(queued.throttle)] += throttled;
    }
    if (op.sets != ir::kNoScoreboard)
        warp.scoreboards[op.sets].keepLater(result);
    if (op.guards != ir::kNoScoreboard)
        warp.scoreboards[op.guards].keepLater({queued.readAt + 1, result.stall, Doing::Queues});

    all_.result.end.work += warp.fetch();
    if (op.kind == OpKind::Branch && warp.op != &op + 1)
        warp.branchesUntil = warp.stalledUntil + gpu_.branchCycles;
    if (goesOn && warp.op != nullptr && warp.op->kind == OpKind::Merged)
        goesOn = passMerged(slot, now);
    if (goesOn || warp.op == nullptr)
        offer(slot);
    else
        scheduler.setReady(scheduler.next, kNever, 0);
    scheduler.choose();
    chooseScheduler();
    if (warp.op != nullptr)
        return std::nullopt;
    const Cycle end = std::max(now + 1, warp.drainedAt);
    stallsOf(op)[static_cast<int>(Stall::Drain)] += end - now - 1;
    if (drawn_ != nullptr)
        drawWait(slot, op.line, now + 1, {end, Stall::Drain, Doing::Queues});
    return retire(slot, end);
}

Clocked::StallCycles& TimedSm::stallsOf(const ir::TimedOp& op) {
    const std::vector<ir::TimedOp>& ops = all_.plan.code.ops;
    return all_.result
        .stallsOfOps[&op != &TimedWarp::kForLastEvents ? &op - ops.data() : ops.size()];
}

/// Shares out the cycles since the warp's last issue among its reasons to wait.
Cycle TimedSm::account(int slot, const WarpScheduler& scheduler, Cycle now) {
    TimedWarp& warp = warps_[slot];
    Clocked& result = all_.result;
    Clocked::StallCycles& stalls = stallsOf(*warp.op);
    ++stalls[static_cast<int>(Stall::Selected)];
    ++result.instructions;
    result.lanes += warp.lanes;
    Cycle from = warp.issuedAt + 1;
    const auto charge = [&](const Awaited& awaited) {
        if (awaited.until <= from)
            return;
        stalls[static_cast<int>(awaited.stall)] += awaited.until - from;
        if (drawn_ != nullptr)
            drawWait(slot, warp.op->line, from, awaited);
        from = awaited.until;
    };
    charge(warp.atBarrier);
    charge({warp.stalledUntil, Stall::Wait});
    charge({warp.branchesUntil, Stall::BranchResolving});
    charge(warp.forResults);
    const Cycle full = std::max<Cycle>(0, scheduler.roomSince() - from);
    if (full > 0 && queuesForL1(*warp.op)) {
        if (drawn_ != nullptr)
            drawWait(slot, warp.op->line, from,
                     {from + full, Stall::LgThrottle,
                      conflictsLately_ > 0 ? Doing::Conflict : Doing::Queues});
        from += full;
    } else if (full > 0) {
        // Whenever a busy pipe has room, some other warp is selected.
        const ir::Pipe pipe = warp.op->pipe;
        const Cycle interval = pipes_[static_cast<int>(pipe)].interval;
        charge({from + full - (interval > 0 ? full / interval : 0),
                pipe == ir::Pipe::Special ? Stall::MioThrottle : Stall::MathPipeThrottle,
                Doing::Queues});
    }
    charge({now, Stall::NotSelected, Doing::Queues});
    if (drawn_ != nullptr)
        drawn_->issues.push_back(now);
    return full;
}

void TimedSm::drawWait(int slot, int line, Cycle from, const Awaited& awaited) {
    TimedWarp& warp = warps_[slot];
    if (awaited.doing == Doing::Runs || awaited.until - from < kShortestDrawnWait)
        return;
    const auto row = static_cast<std::uint8_t>(slot);
    if (from > warp.runsSince)
        drawn_->spans.push_back({warp.runsSince, from, LaunchTimeline::kNoTrip, line, row});
    drawn_->spans.push_back({from, awaited.until, awaited.trip, line, row, awaited.doing});
    warp.runsSince = awaited.until;
}

/// Returns when its result is there, requests aside.
Awaited TimedSm::compute(TimedWarp& warp, WarpScheduler& scheduler, Cycle now) {
    const ir::TimedOp& op = *warp.op;
    PipeTimes times = pipes_[static_cast<int>(op.pipe)];
    if (op.pipe == ir::Pipe::Tensor) {
        const double flopsPerCycle = std::max(gpu_.tensorFlopsPerSmCycle, 2 * gpu_.fp32LanesPerSm) *
                                     (op.kind == OpKind::Product ? 1 : gpu_.warpProductSpeed);
        times.interval =
            std::llround(op.amount * kWarpLanes * gpu_.schedulersPerSm / flopsPerCycle);
    }
    const Cycle freeAt =
        op.pipe != ir::Pipe::None ? scheduler.usePipe(op.pipe, times.interval) : now;
    const Cycle done = std::max(now + times.latency, freeAt);
    if (op.chained && op.kind == OpKind::Compute)
        warp.chained = {done, op.pipe == ir::Pipe::Special ? Stall::ShortScoreboard : Stall::Wait};
    switch (op.kind) {
    case OpKind::Product:
        warp.products.keepLater({freeAt + times.latency, Stall::Gmma, Doing::Queues});
        break;
    case OpKind::AwaitProducts:
        warp.earlierProducts = warp.products;
        break;
    case OpKind::CommitCopies:
        warp.commitCopies();
        break;
    case OpKind::Fence:
        warp.atBarrier = {std::max(warp.storedAt, now + gpu_.l2LatencyCycles),
                          Stall::LongScoreboard, Doing::WaitsForL2};
        break;
    default:
        break;
    }
    // What has no pipe and yet a late result is a special register or a parameter.
    return {op.pipe == ir::Pipe::None ? now + gpu_.sharedLatencyCycles : done,
            Stall::ShortScoreboard};
}

Awaited TimedSm::request(int slot, const TimedWarp::Event& event, Cycle now, Queued& queued) {
    TimedWarp& warp = warps_[slot];
    const ClockPlan& plan = all_.plan;
    const Issuer issuer{
        residents_[slot / warpsPerBlock_].block->index, static_cast<std::uint16_t>(number_),
        static_cast<std::uint8_t>(slot % warpsPerBlock_), static_cast<std::uint8_t>(slot)};
    const ServedLog::Entry& entry = plan.serve(warp.takeRequest(), issuer);
    LaunchTimeline::Trip trip{.issued = now,
                              .served = now,
                              .leaves = now,
                              .done = now,
                              .issuer = issuer,
                              .space = entry.space,
                              .op = entry.op,
                              .conflicts = entry.conflicts,
                              .request = entry.index};
    // Even if all lanes want the same words, the banks give a lane only two of them in a pass.
    const bool widened = warp.op->kind == OpKind::Access && mergesAccesses_;
    const Cycle passes = std::max<Cycle>(entry.passes, widened ? warp.op->amount / 2 : 0);
    const bool isOperand = entry.space == Space::Constant && !queuesForL1(*warp.op);
    const bool free = isOperand || (isFree(*warp.op) && entry.firstLine == entry.endLine);
    if (isOperand && warp.op->constant == ir::TimedOp::Constant::Indexed)
        warp.atBarrier.keepLater(
            {memory_.readOperand(plan.log, entry, slot % gpu_.schedulersPerSm, now), Stall::ImcMiss,
             Doing::WaitsForSm});
    if (!free)
        memory_.serve(plan.log, entry, passes, warp.op->onFloats, trip);
    all_.result.passesCounted += entry.passes;
    all_.result.passesTaken += free ? 0 : passes;
    queued = {std::max(queued.readAt, entry.space == Space::Bulk ? now : trip.served),
              throttleOf(entry.space), true};

    const Awaited result{
        trip.done, movesSectors(entry.space) ? Stall::LongScoreboard : Stall::ShortScoreboard,
        entry.conflicts ? Doing::Conflict
                        : static_cast<Doing>(static_cast<int>(Doing::WaitsForSm) +
                                             static_cast<int>(trip.level)),
        plan.timeline != nullptr ? static_cast<std::uint32_t>(plan.timeline->trips.size())
                                 : LaunchTimeline::kNoTrip};
    if (plan.timeline != nullptr) {
        plan.timeline->trips.push_back(trip);
        conflictsLately_ += (free              ? 0
                             : entry.conflicts ? passes
                                               : -passes) *
                                16 -
                            conflictsLately_ / 16;
    }
    if (awaitsData(entry.op) && trip.bytes != 0) {
        ++all_.result.loads;
        all_.result.loadCycles += trip.done - now;
        all_.result.byteCycles += (trip.done - now) * trip.bytes;
    }
    if (sendsData(entry.op))
        warp.storedAt = std::max(warp.storedAt, trip.done);
    lastEnd_ = std::max(lastEnd_, trip.done);

    if (event.meeting != ir::Trail::kNoMeeting)
        arrive(slot, event.meeting, result);
    else if (warp.op->kind == OpKind::Copy)
        warp.copies.keepLater(result);
    else if (entry.space == Space::Tensor)
        warp.products.keepLater({trip.done, Stall::Gmma, result.doing, result.trip});
    else
        return result;
    return {};
}

void TimedSm::arrive(int slot, std::uint64_t key, const Awaited& when) {
    Meeting& meeting = residents_[slot / warpsPerBlock_].meetings[key];
    meeting.opens.keepLater(when);
    if (--meeting.missing == 0)
        open(meeting);
}

void TimedSm::open(Meeting& meeting) {
    if (meeting.waitingWarps == 0)
        return;
    for (; meeting.waitingWarps != 0; meeting.waitingWarps &= meeting.waitingWarps - 1) {
        const int slot = std::countr_zero(meeting.waitingWarps);
        warps_[slot].atBarrier = meeting.opens;
        offer(slot);
    }
    // The scheduler that is issuing chooses when it has finished.
    for (WarpScheduler& scheduler : schedulers_) {
        if (&scheduler != next_)
            scheduler.choose();
    }
}

bool TimedSm::await(int slot, std::uint64_t key) {
    Meeting& meeting = residents_[slot / warpsPerBlock_].meetings[key];
    if (meeting.missing > 0)
        meeting.waitingWarps |= std::uint64_t{1} << slot;
    else
        warps_[slot].atBarrier = meeting.opens;
    return meeting.missing <= 0;
}

bool TimedSm::openBarriers(Cycle now) {
    for (Resident& resident : residents_) {
        for (auto& [key, meeting] : resident.meetings) {
            meeting.opens.keepLater({now, Stall::Barrier, Doing::Barrier});
            open(meeting);
        }
    }
    next_->choose();
    chooseScheduler();
    return nextIssue() < kNever;
}

/// Returns its block's seat, if it was the last warp there.
std::optional<TimedSm::FreeSeat> TimedSm::retire(int slot, Cycle end) {
    TimedWarp& warp = warps_[slot];
    const int seat = slot / warpsPerBlock_;
    Resident& resident = residents_[seat];
    all_.ranOffTape |= warp.isCutOff();
    all_.result.warpCycles += end - warp.startedAt;
    lastEnd_ = std::max(lastEnd_, end);
    resident.endsAt = std::max(resident.endsAt, end);
    if (drawn_ != nullptr && end > warp.runsSince)
        drawn_->spans.push_back(
            {warp.runsSince, end, LaunchTimeline::kNoTrip, 0, static_cast<std::uint8_t>(slot)});
    if (--resident.liveWarps > 0)
        return std::nullopt;
    all_.result.longestBlock =
        std::max(all_.result.longestBlock, resident.endsAt - resident.startedAt);
    return FreeSeat{seat, resident.endsAt};
}

void TimedSm::finish(Cycle now) {
    Clocked& result = all_.result;
    for (int slot = 0; slot < std::ssize(warps_); ++slot) {
        TimedWarp& warp = warps_[slot];
        if (warp.op == nullptr)
            continue;
        const Cycle end = std::max(now, warp.startedAt);
        if (drawn_ != nullptr) {
            Awaited cut = warp.forResults;
            cut.until = std::min(cut.until, end);
            drawWait(slot, warp.op->line, warp.issuedAt + 1, cut);
        }
        retire(slot, end);
    }
    const Cycle end = result.reachesEnd ? lastEnd_ : now;
    result.end.cycle = std::max(result.end.cycle, end);
    result.smCycles += std::max<Cycle>(0, end - firstStart_);

    const auto keepBusiest = [&](Unit unit, double cycles) {
        double& busiest = result.busyCycles[static_cast<int>(unit)];
        return std::exchange(busiest, std::max(busiest, cycles)) < cycles;
    };
    keepBusiest(Unit::L1AndBanks, memory_.l1BusyCycles());
    keepBusiest(Unit::L2, memory_.portBusyCycles());
    for (const WarpScheduler& scheduler : schedulers_) {
        keepBusiest(Unit::Issue, static_cast<double>(scheduler.issued));
        for (int pipe = 0; pipe < ir::kPipeCount; ++pipe) {
            if (keepBusiest(Unit::Arithmetic, static_cast<double>(scheduler.pipeCycles[pipe])))
                result.busiestPipe = static_cast<ir::Pipe>(pipe);
        }
    }
}

} // namespace warpscope
