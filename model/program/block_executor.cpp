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

WarpEvent BlockExecutor::advance(int warp, int worker, WarpRequest& request) {
    lastWorker_ = &context_.worker(worker);
    lastWorker_->arithmetic.slowOperations = 0;
    yieldAtSteps_ = steps_ + kStepsBetweenYields;
    const WarpEvent event = run(warps_[warp], *lastWorker_, request);
    steps_ += kStepsPerRequest + kStepsPerSlowOperation * lastWorker_->arithmetic.slowOperations;
    return event;
}

inline void BlockExecutor::compute(const CodeStep& step, Warp& warp,
                                   WarpArithmetic& arithmetic) const {
    const WarpValue& a = warp.value(step.operands[0]);
    const WarpValue& b = warp.value(step.operands[1]);
    if (a.pattern == nullptr || b.pattern == nullptr)
        return computeByLane(step, warp, arithmetic);
    WarpValue result = kScattered;
    switch (step.kind) {
    case CodeStep::Kind::Move:
        result = a;
        break;
    case CodeStep::Kind::Add:
    case CodeStep::Kind::Sub:
        result = arithmetic.add(warp.step, step.operation, a, b);
        break;
    case CodeStep::Kind::Mul:
        result = arithmetic.multiply(warp.step, step.operation, a, b);
        break;
    case CodeStep::Kind::Widen:
        result = arithmetic.widen(warp.step, step.operation, a);
        break;
    case CodeStep::Kind::Compare:
        result = arithmetic.compare(warp.step, step.operation, a, b);
        break;
    default:
        checkDivisor(step, warp);
        if (const WarpValue& c = warp.value(step.operands[2]); c.pattern != nullptr)
            result = arithmetic.apply(warp.step, step.operation, a, b, c);
    }
    if (result.pattern == nullptr)
        return computeByLane(step, warp, arithmetic);
    warp.assign(step.result, result, arithmetic);
}

WarpEvent BlockExecutor::run(Warp& warp, Worker& worker, WarpRequest& request) {
    std::optional<WarpEvent> event;
    if (warp.active == 0)
        event = resume(warp, worker);
    while (!event) {
        const CodeStep& step = code_.steps[warp.step];
        if (step.kind <= CodeStep::Kind::Pure) {
            compute(step, warp, worker.arithmetic);
            ++warp.step;
        } else if (step.kind == CodeStep::Kind::Access) {
            if (memory_.access(step, warp, worker, request))
                return WarpEvent::Request;
        } else if (step.kind == CodeStep::Kind::Other) {
            runOther(step, warp, worker.arithmetic);
            ++warp.step;
        } else {
            event = branch(step, warp, worker);
        }
    }
    return *event;
}

void BlockExecutor::computeByLane(const CodeStep& step, Warp& warp,
                                  WarpArithmetic& arithmetic) const {
    checkDivisor(step, warp);
    const Lanes a = warp.lanesOf(step.operands[0]);
    if (step.kind == CodeStep::Kind::Move)
        return warp.assign(step.result, a, arithmetic);
    warp.assign(step.result,
                evaluateLanes(step.operation, a, warp.lanesOf(step.operands[1]),
                              warp.lanesOf(step.operands[2])),
                arithmetic);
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
