// The executor's main loop and its instructions. Branches and barriers are in block_flow.cpp.

#include "model/program/block_executor.h"

#include "model/program/collectives.h"
#include "model/program/lane_arithmetic.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope::ir {
namespace {

constexpr std::uint64_t kStepsPerRequest = 16;
constexpr std::uint64_t kStepsPerSlowOperation = 24;
constexpr std::uint64_t kStepsBetweenYields = 2048;
constexpr std::size_t kMaxStackValues = 4096;

constexpr std::uint64_t kStepsPerScatteredRequest = 160;

/// Whether its lanes lie far enough apart for each to have a line of its own.
bool mayScatter(const WarpRequest& request) {
    return request.request.space != Space::Shared &&
           (request.pattern == nullptr ||
            request.pattern->highest - request.pattern->lowest >= kLineBytes * (kWarpLanes - 1));
}

} // namespace

BlockExecutor::BlockExecutor(LaunchContext& context, int sm, BlockSupply supply)
    : context_(context), code_(context.code), sm_(sm), supply_(std::move(supply)),
      memory_(context) {}

std::optional<std::uint64_t> BlockExecutor::startNextBlock() {
    const std::optional<std::uint64_t> next = supply_();
    if (!next)
        return next;
    const auto threads = static_cast<int>(context_.launch.block.count());
    liveWarps_ = (threads + kWarpLanes - 1) / kWarpLanes;
    warps_.reserve(liveWarps_);
    for (int warp = 0; warp < liveWarps_; ++warp) {
        if (warp == static_cast<int>(warps_.size()))
            warps_.emplace_back(code_, warp);
        warps_[warp].restart(kAllLanes >> std::max(0, (warp + 1) * kWarpLanes - threads));
    }
    block_ = *next;
    blockIndex_ = context_.launch.grid.coordinatesOf(block_);
    steps_ = 0;
    departures_.clear();
    memory_.startBlock(block_);
    return next;
}

[[gnu::always_inline]] inline WarpValue
BlockExecutor::computeByPattern(const CodeStep& step, const Warp& warp,
                                WarpArithmetic& arithmetic) const {
    const WarpValue a = warp.value(step.operands[0]);
    const WarpValue b = warp.value(step.operands[1]);
    if (a.pattern == nullptr || b.pattern == nullptr)
        return kScattered;
    switch (step.kind) {
    case CodeStep::Kind::Move:
        return a;
    case CodeStep::Kind::Add:
        return arithmetic.add(warp.step, a, b);
    case CodeStep::Kind::Sub:
        return arithmetic.subtract(warp.step, a, b);
    case CodeStep::Kind::Mul:
        return arithmetic.multiply(warp.step, step.operation, a, b);
    case CodeStep::Kind::Widen:
        return arithmetic.widen(warp.step, step.operation.from, a);
    case CodeStep::Kind::Compare:
        return arithmetic.compare(warp.step, step.operation, a, b);
    default:
        break;
    }
    const WarpValue c = warp.value(step.operands[2]);
    if (c.pattern == nullptr)
        return kScattered;
    if (step.kind == CodeStep::Kind::Pure) {
        checkDivisor(step, warp);
        return arithmetic.apply(warp.step, step.operation, a, b, c);
    }
    WarpValue index = arithmetic.widen(warp.step, step.operation.from, a);
    if (index.pattern != nullptr)
        index = arithmetic.scale(warp.step, index, b.base);
    return index.pattern != nullptr ? arithmetic.add(warp.step, index, c) : kScattered;
}

/// The usual branch: the warp is whole, stays whole, and need not give way. Returns whether this
/// was one.
inline bool BlockExecutor::branchTogether(const CodeStep& step, Warp& warp, Worker& worker) {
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
        if (latch.endless || latch.polls || steps_ > yieldAtSteps_)
            return false;
        warp.lastLoopStep = warp.step;
    }
    enter(warp, worker, next);
    return true;
}

WarpEvent BlockExecutor::advance(int warp, int worker, WarpRequest& request) {
    lastWorker_ = &context_.worker(worker);
    lastWorker_->arithmetic.slowOperations = 0;
    yieldAtSteps_ = std::min(steps_ + kStepsBetweenYields, kMaxBlockSteps);
    const WarpEvent event = run(warps_[warp], *lastWorker_, request);
    steps_ += kStepsPerRequest + kStepsPerSlowOperation * lastWorker_->arithmetic.slowOperations;
    if (event == WarpEvent::Request && mayScatter(request))
        steps_ += kStepsPerScatteredRequest;
    return event;
}

WarpEvent BlockExecutor::run(Warp& warp, Worker& worker, WarpRequest& request) {
    if (warp.step == Warp::kNotStarted)
        enter(warp, worker, 0);
    else if (warp.active == 0)
        resume(warp, worker);
    const CodeStep* const steps = code_.steps.data();
    for (;;) {
        const CodeStep& step = steps[warp.step];
        if (step.kind <= CodeStep::Kind::Pure) {
            const WarpValue result = computeByPattern(step, warp, worker.arithmetic);
            if (result.pattern != nullptr)
                warp.assign(step.result, result, worker.arithmetic);
            else
                computeByLane(step, warp, worker.arithmetic);
            ++warp.step;
        } else if (step.kind == CodeStep::Kind::Access) {
            if (memory_.access(step, warp, worker, request))
                return WarpEvent::Request;
        } else if (step.kind == CodeStep::Kind::Other) {
            runOther(step, warp, worker.arithmetic);
            ++warp.step;
        } else if (!branchTogether(step, warp, worker)) {
            if (const std::optional<WarpEvent> event = branch(step, warp, worker))
                return *event;
        }
    }
}

void BlockExecutor::computeByLane(const CodeStep& step, Warp& warp,
                                  WarpArithmetic& arithmetic) const {
    checkDivisor(step, warp);
    Lanes a = warp.lanesOf(step.operands[0]);
    if (step.kind == CodeStep::Kind::Move)
        return warp.assign(step.result, a, arithmetic);
    const Lanes c = warp.lanesOf(step.operands[2]);
    if (step.kind != CodeStep::Kind::Index)
        return warp.assign(step.result,
                           evaluateLanes(step.operation, a, warp.lanesOf(step.operands[1]), c),
                           arithmetic);
    const std::uint64_t factor = warp.value(step.operands[1]).base;
    for (int lane = 0; lane < kWarpLanes; ++lane)
        a[lane] = extend(step.operation.from, a[lane]) * factor + c[lane];
    warp.assign(step.result, a, arithmetic);
}

void BlockExecutor::checkDivisor(const CodeStep& step, const Warp& warp) const {
    const auto [opcode, type, mode, from] = step.operation;
    const WarpValue& divisor = warp.value(step.operands[1]);
    if ((opcode != Opcode::Div && opcode != Opcode::Rem) || isFloat(type) ||
        (divisor.isUniform() && extend(type, divisor.base) != 0))
        return;
    const Lanes divisors = warp.lanesOf(step.operands[1]);
    LaneMask zeros = 0;
    for (int lane = 0; lane < kWarpLanes; ++lane)
        zeros |= static_cast<LaneMask>(extend(type, divisors[lane]) == 0) << lane;
    if ((zeros & warp.active) != 0)
        fail(warp, zeros & warp.active, "division by zero");
}

WarpValue BlockExecutor::special(SpecialRegister which, const Warp& warp) const {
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
    ++arithmetic.slowOperations;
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
    case Opcode::Special:
        return warp.assign(step.result,
                           special(static_cast<SpecialRegister>(step.operation.mode), warp),
                           arithmetic);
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
