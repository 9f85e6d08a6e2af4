// The half of BlockSurveyor that runs warps and follows their values. Its leaps over loops are in
// loop_leaps.cpp.

#include "model/simulation/survey/block_surveyor.h"

#include "model/base/rounding.h"
#include "model/simulation/survey/stride_rules.h"

#include <algorithm>

namespace warpscope {
namespace {

// Rough ratios of host time, in the executor's steps.
constexpr double kStepsToRun = 14;
constexpr double kStepsToFollow = 22;
constexpr double kStepsToMoveValues = 100;
constexpr double kStepsToKeepRequest = 60;

constexpr int kStepsPerSurveyTurn = 4096;
/// Cycles are looked for early in a survey, for twice as long each time.
constexpr double kFirstCycleWatch = 1 << 20;
constexpr double kLastCycleWatch = 1 << 25;

} // namespace

void BlockWork::add(const BlockWork& more, double times) {
    for (const auto field : kFields)
        this->*field += times * more.*field;
}

BlockWork BlockWork::of(const ir::Effort& effort) {
    return {static_cast<double>(effort.steps), static_cast<double>(effort.instructions),
            static_cast<double>(effort.flops), static_cast<double>(effort.barriers)};
}

BlockSurveyor::BlockSurveyor(ir::LaunchContext& context, const Control& control)
    : context_(context), code_(context.code), control_(control),
      executor_(context, 0, [this] { return block_; }), grid_(context.launch.grid),
      warpsInteract_(code_.passesValues) {}

std::optional<BlockSurvey> BlockSurveyor::survey(std::uint64_t block, const Dim3& largestBox,
                                                 const Limits& limits) {
    block_ = block;
    limits_ = limits;
    spentBefore_ = spent_;
    nextWatch_ = kFirstCycleWatch;
    executor_.startNextBlock();
    repeats_ = {};
    repeats_.open(0, largestBox.z);
    repeats_.open(1, largestBox.y);
    repeats_.open(2, largestBox.x);
    warps_.assign(dividedUp(context_.launch.block.count(), kWarpLanes),
                  {std::vector<Strides>(code_.slotCount)});
    requests_.clear();
    leapt_ = {};
    leapt_.add(BlockWork::of(context_.worker(0).effort), -1);
    if (!runWarps())
        return std::nullopt;

    BlockSurvey result{.work = workSoFar(), .requests = std::move(requests_)};
    result.box.x = repeats_.close(2);
    result.box.y = repeats_.close(1);
    result.box.z = repeats_.close(0);
    result.work.events = result.work.barriers = 0;
    for (const WarpNotes& warp : warps_) {
        result.work.events += warp.events;
        result.work.barriers = std::max(result.work.barriers, warp.barriers);
        result.duration = std::max(result.duration, warp.events);
        result.warpEvents.push_back(warp.events);
    }
    for (RepeatedRequest& request : result.requests) {
        request.counts[0] = result.box.z;
        request.counts[1] = result.box.y;
        request.counts[2] = result.box.x;
    }
    return result;
}

/// The events and barriers are those of the running warp.
BlockWork BlockSurveyor::workSoFar() const {
    BlockWork work = BlockWork::of(context_.worker(0).effort);
    work.add(leapt_, 1);
    work.events = notes_->events;
    work.barriers = notes_->barriers;
    return work;
}

bool BlockSurveyor::withinLimits() {
    control_.throwIfCancelled();
    return spent_ <= limits_.steps && workSoFar().instructions <= limits_.instructions &&
           requests_.size() <= limits_.requests;
}

void BlockSurveyor::watchForCycles(int warp) {
    if (executor_.changes() == changesAtWatch_ &&
        (warpsInteract_ ? executor_.isStuck() : executor_.cycles(warp)))
        executor_.failAsEndless();
    if (spent_ - spentBefore_ < nextWatch_)
        return;
    executor_.watchForCycles(nextWatch_ < kLastCycleWatch);
    changesAtWatch_ = executor_.changes();
    nextWatch_ *= 2;
}

bool BlockSurveyor::runWarps() {
    while (executor_.isRunning()) {
        for (int number = 0; number < static_cast<int>(warps_.size()); ++number) {
            notes_ = &warps_[number];
            while (notes_->state == WarpEvent::Yield) {
                notes_->state = runWarp(number);
                watchForCycles(number);
                if (!withinLimits())
                    return false;
                if (warpsInteract_)
                    break;
            }
        }
        if (!executor_.isRunning() ||
            std::ranges::count(warps_, WarpEvent::Yield, &WarpNotes::state) > 0)
            continue;
        executor_.releaseBarrier();
        for (WarpNotes& warp : warps_)
            warp.state = warp.state == WarpEvent::Barrier ? WarpEvent::Yield : warp.state;
    }
    return true;
}

/// Runs it for a while. Only if warps interact does it wait at a barrier.
WarpEvent BlockSurveyor::runWarp(int number) {
    ir::Warp& warp = executor_.wake(number);
    WarpEvent end = WarpEvent::Yield;
    for (int steps = 0; steps < kStepsPerSurveyTurn && warp.active != 0; ++steps) {
        const ir::BlockId from = code_.steps[warp.step].block;
        const bool flows = code_.steps[warp.step].kind >= ir::CodeStep::Kind::Jump;
        const std::optional<WarpEvent> event = runStep(warp);
        if (!flows)
            continue;
        if (event == WarpEvent::Finished || (event && warpsInteract_)) {
            end = event == WarpEvent::Wait ? WarpEvent::Yield : *event;
            break;
        }
        if (event == WarpEvent::Yield) // The executor counts its polls, which a leap would not.
            repeats_.pinLoops();
        if (event == WarpEvent::Barrier) {
            for (ir::Warp::Group& group : warp.waiting)
                group.state = ir::Warp::Group::State::Ready;
            executor_.wake(number);
        }
        const ir::BlockId to = code_.steps[warp.step].block;
        leaveLoops(to);
        if (to <= from)
            goRound(warp, to, from);
    }
    // The axes of loops belong to one warp at a time.
    if (warpsInteract_ || end == WarpEvent::Finished)
        leaveLoops(std::nullopt);
    return end;
}

std::optional<WarpEvent> BlockSurveyor::runStep(ir::Warp& warp) {
    const ir::CodeStep& step = code_.steps[warp.step];
    spent_ += step.hasValues && step.kind == ir::CodeStep::Kind::Access ? kStepsToMoveValues
                                                                        : kStepsToRun;
    pending_.strides = {};
    pending_.reachBytes = 0;
    if (repeats_.anyOpen()) {
        spent_ += kStepsToFollow;
        follow(step, warp);
    }
    const std::optional<WarpEvent> event = executor_.step(warp, issued_);
    if (event == WarpEvent::Request && limits_.requests > 0) {
        spent_ += kStepsToKeepRequest;
        issued_.fillAddresses();
        pending_.first = issued_.request;
        pending_.time = notes_->events;
        pending_.warp = static_cast<std::size_t>(notes_ - warps_.data());
        requests_.push_back(pending_);
    }
    notes_->events += event == WarpEvent::Request || event == WarpEvent::Barrier ? 1 : 0;
    notes_->barriers += event == WarpEvent::Barrier ? 1 : 0;
    return event;
}

Strides BlockSurveyor::stridesOf(ir::Slot slot) const {
    return slot < 0 ? Strides{} : repeats_.effective(notes_->strides[slot]);
}

/// A register has one stride for all lanes, so lanes that keep their old value must agree.
void BlockSurveyor::setStrides(const ir::Warp& warp, ir::Slot slot, const Strides& strides) {
    Strides& kept = notes_->strides[slot];
    const bool carried = static_cast<std::uint32_t>(slot) < code_.liveness.carriedCount();
    for (const ir::Warp::Group& group : warp.waiting) {
        if (!carried || !code_.liveness.isLive(group.block, slot))
            continue;
        for (int axis = 0; axis < kBlockAxes; ++axis)
            if (kept[axis] != strides[axis])
                repeats_.pin(axis);
        for (const Loop& loop : notes_->loops)
            if (loop.axis && kept[*loop.axis] != strides[*loop.axis] &&
                group.block >= loop.header && group.block <= loop.latch)
                repeats_.pin(*loop.axis);
    }
    kept = strides;
}

void BlockSurveyor::follow(const ir::CodeStep& step, const ir::Warp& warp) {
    using Kind = ir::CodeStep::Kind;
    const auto [a, b, c] = step.operands;
    if (step.kind <= Kind::Pure)
        return setStrides(
            warp, step.result,
            stridesOfResult(step, warp, {stridesOf(a), stridesOf(b), stridesOf(c)}, repeats_));
    if (step.kind == Kind::Access && !step.hasValues && !ir::isTexelAccess(step.operation.opcode))
        return followAccess(step, warp);
    // Unless warps interact, no wait is waited for and no barrier's operands matter.
    if (step.kind == Kind::Barrier && !warpsInteract_)
        return step.hasValues ? setStrides(warp, step.result, {}) : void();

    const ir::StepDetail& detail = code_.details[warp.step];
    const ir::Opcode opcode = step.operation.opcode;
    Strides result{};
    if (step.kind == Kind::Special) {
        const auto which = static_cast<ir::SpecialRegister>(step.operation.mode);
        if (which >= ir::SpecialRegister::BlockX && which <= ir::SpecialRegister::BlockZ)
            result = stridesOfBlockIndex(which);
        if (which == ir::SpecialRegister::Clock)
            repeats_.pinLoops();
    } else if (step.kind == Kind::Branch) {
        repeats_.pin(stridesOf(a));
    } else {
        // Values in memory and on the stack have no strides, and other warps may change them.
        for (const ir::Slot operand : detail.operands)
            repeats_.pin(stridesOf(operand));
        if (opcode == ir::Opcode::Push || opcode == ir::Opcode::Pop ||
            (warpsInteract_ && (step.kind == Kind::Access || step.kind == Kind::Barrier)))
            repeats_.pinLoops();
    }
    for (const ir::Slot slot : detail.results)
        setStrides(warp, slot, result);
}

Strides BlockSurveyor::stridesOfBlockIndex(ir::SpecialRegister which) const {
    Strides strides{};
    if (grid_ == context_.launch.grid)
        strides[static_cast<int>(ir::SpecialRegister::BlockZ) - static_cast<int>(which)] = 1;
    else if (which == ir::SpecialRegister::BlockX)
        strides = {grid_.x * grid_.y, grid_.x, 1};
    return strides;
}

/// Only the first operand of an access may move, or the coordinates of a tensor copy.
void BlockSurveyor::followAccess(const ir::CodeStep& step, const ir::Warp& warp) {
    const ir::Opcode opcode = step.operation.opcode;
    const std::vector<ir::Slot>& operands = code_.details[warp.step].operands;
    const bool tensor = opcode == ir::Opcode::TensorCopy;
    const std::size_t end = tensor ? std::size_t{ir::kBulkExtent} : operands.size();
    for (std::size_t index = tensor ? 0 : 1; index < end; ++index) {
        Strides strides = stridesOf(operands[index]);
        // The other end of a cp.async may move by whole lines.
        if (step.hasDetail && index == (opcode == ir::Opcode::Load ? 2 : ir::kCopySource))
            for (std::uint64_t& stride : strides)
                stride %= kLineBytes;
        repeats_.pin(strides);
    }
    if (tensor)
        return confineToTensor(step, warp);
    if (opcode == ir::Opcode::ReadOperand)
        return repeats_.pin(stridesOf(operands[0]));
    confineToArray(step, warp);
}

/// The repeats end where the box meets an edge of its tensor.
void BlockSurveyor::confineToTensor(const ir::CodeStep& step, const ir::Warp& warp) {
    const std::vector<ir::Slot>& operands = code_.details[warp.step].operands;
    const int lane = std::countr_zero(warp.active);
    const std::optional<ir::TensorMap> map =
        executor_.memory().tensorMapAt(warp.lanesOf(step.operands[0])[lane], context_.worker(0));
    for (int axis = 0; axis + ir::kBulkExtent < std::ssize(operands); ++axis) {
        const ir::Slot slot = operands[ir::kBulkExtent + axis];
        Strides strides = stridesOf(slot);
        for (std::uint64_t& stride : strides)
            stride = ir::extend(ir::Type::I32, stride);
        const std::int64_t first = static_cast<std::int32_t>(warp.lanesOf(slot)[lane]);
        const bool known = map && axis < ir::TensorMap::kMaxRank && map->elementBits() >= 8;
        const std::int64_t room =
            known ? std::int64_t{map->sizes[axis]} - map->box[axis] - first : -1;
        if (first < 0 || room < 0 || std::popcount(warp.active) > 1) {
            repeats_.pin(strides);
            continue;
        }
        repeats_.confine(strides, first, room);
        for (int along = 0; along < kMaxAxes; ++along)
            pending_.strides[along] += strides[along] * (map->strideBits(axis) / 8);
    }
    for (int along = 0; along < kMaxAxes; ++along)
        if (pending_.strides[along] % code_.sites[step.site].bytes != 0)
            repeats_.pin(along);
}

/// The repeats end where a lane enters or leaves its array, so the executor meets each such place.
void BlockSurveyor::confineToArray(const ir::CodeStep& step, const ir::Warp& warp) {
    constexpr std::int64_t kFurthestStray = std::int64_t{1} << (ir::kArrayShift - 1);
    const Strides strides = stridesOf(step.operands[0]);
    const bool clustered = context_.cluster.count() > 1;
    if ((!moves(strides) && !clustered) || step.site == ir::kNoSite)
        return;
    ir::Lanes room;
    const ir::Lanes& pointers = warp.lanesOf(step.operands[0], room);
    const std::uint64_t array = ir::arrayOf(pointers[std::countr_zero(warp.active)]);
    if (array >= context_.windows.size())
        return repeats_.pin(strides);
    // A pointer to a block of the cluster leads each block to its own memory or to another's.
    if (clustered && context_.windows[array].space == Space::Shared &&
        std::ranges::any_of(pointers,
                            [](std::uint64_t each) { return (each & ir::kPeerMask) != 0; })) {
        for (int axis = 0; axis < kBlockAxes; ++axis)
            repeats_.pin(axis);
        return repeats_.pin(strides);
    }
    const std::int64_t unit = code_.sites[step.site].bytes;
    const std::int64_t bytes =
        step.operation.opcode == ir::Opcode::BulkCopy
            ? std::ranges::max(warp.lanesOf(code_.details[warp.step].operands[ir::kBulkExtent])) &
                  UINT32_MAX
            : unit;
    const std::int64_t last = static_cast<std::int64_t>(context_.windows[array].bytes) - bytes;
    std::int64_t fall = kFurthestStray;
    std::int64_t rise = kFurthestStray;
    forEachLane(warp.active, [&](int lane) {
        const auto offset = static_cast<std::int64_t>(
            pointers[lane] - ir::pointerTo(static_cast<ir::ArrayId>(array)));
        const bool before = offset < 0;
        const bool after = !before && offset > last;
        fall = std::min(fall, offset - (before ? -kFurthestStray : after ? last + 1 : 0));
        rise = std::min(rise, (before ? -1 : after ? kFurthestStray - 1 : last) - offset);
        if (!before && !after)
            pending_.reachBytes = std::max<std::uint64_t>(pending_.reachBytes, offset + bytes);
    });
    if (fall < 0 || rise < 0) // Its lanes are in different arrays.
        return repeats_.pin(strides);
    for (int axis = 0; axis < kMaxAxes; ++axis)
        if (strides[axis] % unit != 0)
            repeats_.pin(axis);
    repeats_.confine(strides, fall, rise);
    pending_.strides = strides;
    pending_.array = array;
}

} // namespace warpscope
