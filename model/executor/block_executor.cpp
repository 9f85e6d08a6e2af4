// The executor's main loop and its instructions. Branches and barriers are in block_flow.cpp
// and block_waits.cpp.

#include "model/executor/block_executor.h"

#include "model/base/rounding.h"
#include "model/executor/collectives.h"
#include "model/executor/lane_arithmetic.h"

#include <fmt/format.h>

#include <algorithm>
#include <type_traits>

namespace warpscope::ir {
namespace {

constexpr std::uint64_t kStepsPerRequest = 16;
constexpr std::uint64_t kStepsBetweenYields = 2048;
constexpr std::size_t kMaxStackValues = 4096;

} // namespace

BlockExecutor::BlockExecutor(LaunchContext& context, int sm, BlockSupply supply)
    : context_(context), code_(context.code), sm_(sm),
      threads_(static_cast<int>(context.launch.block.count())), supply_(std::move(supply)),
      memory_(context) {}

std::optional<std::uint64_t> BlockExecutor::startNextBlock() {
    const std::optional<std::uint64_t> next = supply_();
    if (!next)
        return next;
    liveWarps_ = dividedUp(threads_, kWarpLanes);
    warps_.reserve(liveWarps_);
    while (static_cast<int>(warps_.size()) < liveWarps_)
        warps_.emplace_back(code_, static_cast<int>(warps_.size()));
    block_ = *next;
    blockIndex_ = context_.launch.grid.coordinatesOf(block_);
    steps_ = 0;
    departures_.clear();
    leaveTrails({});
    watchForCycles(false);
    memory_.startBlock(block_);
    waits_ = memory_.waits();
    return next;
}

WarpValue BlockExecutor::computeByPattern(const CodeStep& step, const Warp& warp,
                                          WarpArithmetic& arithmetic) const {
    const WarpValue a = warp.value(step.operands[0]);
    const WarpValue b = warp.value(step.operands[1]);
    const WarpValue c = warp.value(step.operands[2]);
    if (a.pattern == nullptr || b.pattern == nullptr || c.pattern == nullptr)
        return kScattered;
    switch (step.kind) {
    case CodeStep::Kind::Linear:
        return arithmetic.linear(warp.step, step.operation.from, step.factor, a, c);
    case CodeStep::Kind::Mul:
        return arithmetic.multiply(warp.step, step.operation, a, b);
    default:
        checkDivisor(step, warp);
        return arithmetic.apply(warp.step, step.operation, a, b, c);
    }
}

WARPSCOPE_NOT_INLINED void BlockExecutor::compute(const CodeStep& step, Warp& warp,
                                                  WarpArithmetic& arithmetic) const {
    const WarpValue result = computeByPattern(step, warp, arithmetic);
    if (result.pattern != nullptr)
        warp.assign(step.result, result, arithmetic);
    else
        computeByLane(step, warp, arithmetic);
}

/// The usual arithmetic of a loop. It is scattered if this is anything else.
[[gnu::always_inline]] inline WarpValue
BlockExecutor::computeQuickly(const CodeStep& step, std::uint32_t number, const Warp& warp,
                              const WarpArithmetic& arithmetic) {
    const WarpValue& a = warp.value(step.operands[0]);
    if (step.addsConstant)
        return {a.base + step.addend, a.pattern};
    if (step.kind == CodeStep::Kind::Linear)
        return arithmetic.linearAsBefore(number, a, warp.value(step.operands[2]));
    const WarpValue& b = warp.value(step.operands[1]);
    if (step.kind != CodeStep::Kind::Compare)
        return kScattered;
    if (a.isUniform() && b.isUniform())
        return {step.comparison(a.base, b.base)};
    if (a.pattern == nullptr || b.pattern == nullptr)
        return kScattered;
    return compareRanges(step.operation, a, b);
}

/// The usual branch: the warp is whole, stays whole, and need not give way. Returns whether this
/// was one.
[[gnu::always_inline]] inline bool BlockExecutor::branchTogether(const CodeStep& step, Warp& warp,
                                                                 Worker& worker) {
    if (step.kind > CodeStep::Kind::Branch || !warp.waiting.empty())
        return false;
    const LaneMask taken = step.kind == CodeStep::Kind::Jump
                               ? warp.active
                               : warp.truthOf(step.operands[0]) & warp.active;
    if (taken != 0 && taken != warp.active)
        return false;
    const BlockId next = taken != 0 ? step.target : step.otherwise;
    if (next <= step.block) {
        const CodeBlock& latch = code_.blocks[step.block];
        if (latch.endless || latch.polls || steps_ > yieldAtSteps_ || watches_)
            return false;
        warp.lastLoopStep = warp.step;
    }
    enter(warp, worker, next);
    return true;
}

[[gnu::always_inline]] inline void BlockExecutor::wake(Warp& warp, Worker& worker) {
    if (warp.active == 0 && warp.waiting.empty()) {
        // Only now, so that dealing blocks need not bring every warp into the host's cache.
        warp.restart(kAllLanes >> std::max(0, (warp.number + 1) * kWarpLanes - threads_));
        enter(warp, worker, 0);
    } else if (warp.active == 0) {
        resume(warp, worker);
    }
}

template <typename Event>
[[gnu::always_inline]] inline Event BlockExecutor::run(Warp& warp, Worker& worker,
                                                       WarpRequest& request) {
    const CodeStep* const steps = code_.steps.data();
    // A copy in a register, or each step would wait to read back what the last one has stored.
    std::uint32_t number = warp.step;
    for (;;) {
        const CodeStep& step = steps[number];
        if (step.kind <= CodeStep::Kind::Pure) {
            const WarpValue result = computeQuickly(step, number, warp, worker.arithmetic);
            if (result.pattern != nullptr)
                warp.assign(step.result, result, worker.arithmetic);
            else
                compute(step, warp, worker.arithmetic);
            warp.step = ++number;
        } else if (step.kind == CodeStep::Kind::Access) {
            if (memory_.accessAsBefore(step, number, warp, worker, request) ||
                memory_.access(step, warp, worker, request))
                return WarpEvent::Request;
            number = warp.step;
        } else if (step.kind == CodeStep::Kind::Special) {
            warp.assign(step.result,
                        special(static_cast<SpecialRegister>(step.operation.mode), warp),
                        worker.arithmetic);
            warp.step = ++number;
        } else if (step.kind == CodeStep::Kind::Other) {
            runOther(step, warp, worker.arithmetic);
            warp.step = ++number;
        } else if (branchTogether(step, warp, worker)) {
            number = warp.step;
        } else if (const std::optional<WarpEvent> event = branch(step, warp, worker)) {
            return *event;
        } else {
            number = warp.step;
        }
        if constexpr (!std::is_same_v<Event, WarpEvent>)
            return std::nullopt;
    }
}

void BlockExecutor::moveTo(int workerNumber) {
    lastWorker_ = &context_.worker(workerNumber);
    lastWorkerNumber_ = workerNumber;
}

WarpEvent BlockExecutor::advance(int warpNumber, int workerNumber, WarpRequest& request) {
    if (request.request.detail) [[unlikely]]
        request.request.detail.reset();
    if (workerNumber != lastWorkerNumber_) [[unlikely]]
        moveTo(workerNumber);
    Worker& worker = *lastWorker_;
    worker.arithmetic.extraSteps = kStepsPerRequest;
    yieldAtSteps_ = steps_ + kStepsBetweenYields;
    Warp& warp = warps_[warpNumber];
    wake(warp, worker);
    if (warp.active == 0) [[unlikely]]
        return WarpEvent::Wait;
    const auto event = run<WarpEvent>(warp, worker, request);
    steps_ += worker.arithmetic.extraSteps;
    if (warp.trail != nullptr && event == WarpEvent::Request) [[unlikely]]
        noteRequest(warp, request.request);
    return event;
}

// GCC drops a call that only prefetches, unless it is inlined.
WARPSCOPE_INLINE_CALLEES void BlockExecutor::prefetchWarps() const {
    constexpr Slot kSlotsPerLine = kHostLineBytes / sizeof(WarpValue);
    const Slot slots = std::min(code_.slotCount, 8 * kSlotsPerLine);
    prefetch(*this);
    for (const Warp& warp : warps_) {
        warp.prefetchBusyPart();
        for (Slot slot = 0; slot < slots; slot += kSlotsPerLine)
            prefetch(warp.value(slot));
    }
}

Warp& BlockExecutor::wake(int warp) {
    moveTo(0);
    yieldAtSteps_ = ~std::uint64_t{0};
    wake(warps_[warp], *lastWorker_);
    return warps_[warp];
}

std::optional<WarpEvent> BlockExecutor::step(Warp& warp, WarpRequest& request) {
    request.request.detail.reset();
    return run<std::optional<WarpEvent>>(warp, *lastWorker_, request);
}

void BlockExecutor::computeByLane(const CodeStep& step, Warp& warp,
                                  WarpArithmetic& arithmetic) const {
    checkDivisor(step, warp);
    std::array<Lanes, 3> room;
    const Lanes& a = warp.lanesOf(step.operands[0], room[0]);
    const Lanes& c = warp.lanesOf(step.operands[2], room[2]);
    warp.assign(step.result,
                step.kind == CodeStep::Kind::Linear
                    ? linearLanes(step.operation.from, step.factor, a, c)
                    : evaluateLanes(step.operation, a, warp.lanesOf(step.operands[1], room[1]), c),
                arithmetic);
}

void BlockExecutor::checkDivisor(const CodeStep& step, const Warp& warp) const {
    const auto [opcode, type, mode, from] = step.operation;
    const WarpValue& divisor = warp.value(step.operands[1]);
    if (!isIntegerDivision(opcode, type) ||
        (divisor.isUniform() && extend(type, divisor.base) != 0))
        return;
    const Lanes divisors = warp.lanesOf(step.operands[1]);
    LaneMask zeros = 0;
    for (int lane = 0; lane < kWarpLanes; ++lane)
        zeros |= static_cast<LaneMask>(extend(type, divisors[lane]) == 0) << lane;
    if ((zeros & warp.active) != 0)
        fail(warp, zeros & warp.active, "division by zero");
}

[[gnu::always_inline]] inline WarpValue BlockExecutor::special(SpecialRegister which,
                                                               const Warp& warp) const {
    switch (which) {
    case SpecialRegister::ThreadX:
    case SpecialRegister::ThreadY:
    case SpecialRegister::ThreadZ:
        return context_.threadIndex(warp.number, static_cast<int>(which));
    case SpecialRegister::BlockX:
        return {blockIndex_.x};
    case SpecialRegister::BlockY:
        return {blockIndex_.y};
    case SpecialRegister::BlockZ:
        return {blockIndex_.z};
    case SpecialRegister::Lane:
        return context_.laneIndex();
    case SpecialRegister::Warp:
        return {static_cast<std::uint64_t>(warp.number)};
    case SpecialRegister::Sm:
        return {static_cast<std::uint64_t>(sm_)};
    case SpecialRegister::ActiveMask:
        return {warp.active};
    default:
        return {kStepsPerRequest *
                (warp.requests + warp.blocksEntered)}; // The clock: specialise() folded the rest.
    }
}

void BlockExecutor::runStack(const CodeStep& step, Warp& warp, WarpArithmetic& arithmetic) const {
    warp.stacks.resize(kWarpLanes);
    Lanes values = warp.lanesOf(step.operands[0]);
    const bool pushes = step.operation.opcode == Opcode::Push;
    arithmetic.noteSlowOperations(1);
    forEachLane(warp.active, [&](int lane) {
        std::vector<std::uint64_t>& stack = warp.stacks[lane];
        if (pushes && stack.size() == kMaxStackValues)
            fail(warp, LaneMask{1} << lane, "runaway recursion", ": its stack is full");
        if (pushes && stack.size() == stack.capacity())
            context_.image.budget.spend(stack.size() * sizeof(std::uint64_t));
        if (pushes) {
            stack.push_back(values[lane]);
        } else if (!stack.empty()) {
            values[lane] = stack.back();
            stack.pop_back();
        }
    });
    if (!pushes && step.hasValues)
        warp.assign(step.result, values, arithmetic);
}

void BlockExecutor::runOther(const CodeStep& step, Warp& warp, WarpArithmetic& arithmetic) const {
    const StepDetail& detail = code_.details[warp.step];
    switch (step.operation.opcode) {
    case Opcode::Push:
    case Opcode::Pop:
        return runStack(step, warp, arithmetic);
    case Opcode::Fail:
        fail(warp, warp.active, detail.note);
    case Opcode::Unknown:
        break;
    default:
        return runCollective(step, detail, warp, arithmetic);
    }
    if (!context_.options.makesUpUnknowns)
        throw InputError(detail.note +
                             " is not modelled, and its result decides an address or a branch",
                         detail.range, InputError::Kind::Unsupported);
    // Any fixed function of the operands shows whether an edit changed them.
    Lanes values{};
    for (const Slot operand : detail.operands)
        std::ranges::transform(values, warp.lanesOf(operand), values.begin(),
                               [](std::uint64_t sum, std::uint64_t bits) {
                                   return mixBits(sum + static_cast<std::uint32_t>(bits));
                               });
    for (const Slot result : detail.results)
        warp.assign(result, values, arithmetic);
}

void BlockExecutor::fail(const Warp& warp, LaneMask lanes, std::string_view what,
                         std::string_view advice) const {
    const std::string thread =
        context_.nameThread(block_, warp.number * kWarpLanes + std::countr_zero(lanes));
    throw InputError(fmt::format("{} in {}{}", what, thread, advice),
                     code_.details[warp.step].range);
}

} // namespace warpscope::ir
