// Rotation and unrolling. Both copy blocks with their registers unchanged, which never alters what
// the code computes. `simplify` then tells the copies' values apart and folds their tests.

#include "model/ir/passes/assembler/assembler.h"
#include "model/ir/passes/compiler/compiler.h"
#include "model/ir/passes/draft/trip_count.h"

#include <algorithm>
#include <map>

namespace warpscope::passes {
namespace {

// These sizes, in steps, only bound our own work.
constexpr std::size_t kLargestRotatedTest = 200;
constexpr std::size_t kLargestUnrolledLoop = 20'000;
constexpr std::size_t kLargestUnrolledKernel = 60'000;
/// More copies would merge nothing further.
constexpr std::uint32_t kTripsAtATime = 4;

template <typename Test>
std::size_t countSteps(const Draft& code, std::span<const ir::BlockId> blocks, Test test) {
    std::size_t count = 0;
    for (const ir::BlockId id : blocks)
        count += std::ranges::count_if(code.blocks[id].steps, test);
    return count;
}

std::size_t sizeOf(const Draft& code, std::span<const ir::BlockId> blocks) {
    return blocks.size() +
           countSteps(code, blocks, [](const DraftStep& step) { return !step.isCopy(); });
}

/// As the assembler would weigh the loop. Compiled code steps its addresses by constants, which
/// weigh nothing, and fuses a float product with a sum.
int compiledWeightOf(const Draft& code, const ir::NaturalLoop& loop) {
    int halves = 0;
    for (const ir::BlockId id : loop.blocks) {
        for (const DraftStep& step : code.blocks[id].steps) {
            const bool sumOrProduct = step.opcode <= ir::Opcode::Mul;
            if (step.isAccess())
                halves += step.role == DraftStep::Role::Silent ? 0 : 4;
            else if (ir::isFloat(step.type))
                halves += sumOrProduct ? 1 : 2;
            else if (!sumOrProduct && step.opcode != ir::Opcode::Convert)
                halves += 2;
        }
    }
    return halves / 2;
}

/// An array that the front end put in registers can be indexed only once the loop is unrolled.
bool indexesRegisters(const DraftStep& step) {
    return step.role == DraftStep::Role::Silent && step.operands[0].isRegister();
}

/// A barrier or a shuffle, which lanes in different copies of a loop could not take part in.
bool actsTogether(const DraftStep& step) {
    return step.opcode >= ir::Opcode::Shuffle && step.opcode <= ir::Opcode::Barrier;
}

struct BodyCopy {
    ir::BlockId header = 0;
    ir::BlockId latch = 0;
};

/// The copy goes on to `next` where the loop would repeat.
BodyCopy copyBody(Draft& code, const ir::NaturalLoop& loop, ir::BlockId next) {
    std::map<ir::BlockId, ir::BlockId> copies;
    for (const ir::BlockId id : loop.blocks)
        copies.emplace(id, code.blocks.size() + copies.size());
    for (const ir::BlockId id : loop.blocks) {
        DraftBlock copy = code.blocks[id];
        ir::renameTargets(copy.terminator, [&](ir::BlockId target) {
            return target == loop.header ? next : loop.contains(target) ? copies[target] : target;
        });
        code.blocks.push_back(std::move(copy));
    }
    return {copies[loop.header], copies[loop.latch]};
}

/// The compiler unrolls no loop whose stride is known only at run time.
bool onlyCounts(const DraftStep& step) {
    if (ir::isFloat(step.type))
        return false;
    if (step.opcode == ir::Opcode::Add || step.opcode == ir::Opcode::Sub)
        return !step.operands[1].isRegister();
    return step.opcode == ir::Opcode::Move || step.opcode == ir::Opcode::Convert ||
           (step.opcode >= ir::Opcode::Equal && step.opcode <= ir::Opcode::GreaterEqual);
}

/// The steps that a loop's test depends on, if they only count.
std::optional<std::vector<DraftStep>> countingStepsOf(const Flow& flow,
                                                      const ir::NaturalLoop& loop) {
    std::set<std::uint64_t> needed{flow.code.blocks[loop.latch].terminator.condition.bits};
    std::vector<DraftStep> counting;
    for (std::size_t known = 0; known != needed.size();) {
        known = needed.size();
        counting.clear();
        for (const ir::BlockId id : loop.blocks) {
            for (const DraftStep& step : flow.code.blocks[id].steps) {
                if (std::ranges::none_of(step.results, [&](auto r) { return needed.contains(r); }))
                    continue;
                if (!onlyCounts(step) || !flow.dominates(id, loop.latch))
                    return std::nullopt;
                counting.push_back(step);
                for (const ir::Operand& operand : step.operands)
                    if (operand.isRegister())
                        needed.insert(operand.bits);
            }
        }
    }
    return counting;
}

/// Counts ahead in new registers, and yields whether the loop will repeat that many times.
ir::Operand willRepeat(Emitter& emit, const std::vector<DraftStep>& counting,
                       const ir::Terminator& end, bool repeatsIfTrue, std::uint32_t times) {
    std::map<std::uint64_t, ir::Operand> ahead;
    const auto advance = [&](ir::Operand& operand) {
        if (operand.isRegister() && ahead.contains(operand.bits))
            operand = ahead[operand.bits];
    };
    ir::Operand all = literal(1);
    for (std::uint32_t trip = 0; trip < times; ++trip) {
        for (DraftStep step : counting) {
            std::ranges::for_each(step.operands, advance);
            const ir::Reg result = step.results[0];
            ahead[result] = emit.emit(std::move(step), 1)[0];
        }
        ir::Operand repeats = end.condition;
        advance(repeats);
        if (!repeatsIfTrue)
            repeats = emit.op(ir::Opcode::Not, ir::Type::Bool, {repeats});
        all = emit.op(ir::Opcode::And, ir::Type::Bool, {repeats, all});
    }
    return all;
}

/// The loop itself stays, for the trips that are left over. `furtherCopies` of the new loop are
/// left for the clock to imagine.
void unrollInPart(Draft& code, const ir::NaturalLoop& loop, const std::vector<DraftStep>& counting,
                  std::uint32_t copies, std::uint32_t furtherCopies) {
    code.blocks[loop.latch].terminator.unroll = furtherCopies;
    const ir::Terminator end = code.blocks[loop.latch].terminator;
    const ir::BlockId gate = ir::addBlockBefore(code.blocks, loop.header);
    redirect(code.blocks[loop.before].terminator, loop.header, gate);
    ir::BlockId first = copyBody(code, loop, gate).header;
    for (std::uint32_t copy = 1; copy < copies; ++copy) {
        const BodyCopy earlier = copyBody(code, loop, first);
        code.blocks[earlier.latch].terminator = {ir::Terminator::Kind::Jump, {}, first};
        first = earlier.header;
    }
    code.blocks[loop.latch].terminator.unroll = 1;
    Emitter emit(code);
    emit.block = gate;
    emit.range = end.range;
    const ir::Operand enough =
        willRepeat(emit, counting, end, end.target == loop.header, copies - 1);
    emit.branch(enough, first, ir::addBlockBefore(code.blocks, loop.header));
}

/// Lets `unroll` change each loop that may gain. It is given the loop's pragma and size, and
/// returns how many copies it made.
template <typename Unroll>
bool unrollEach(Draft& code, const Control& control, Unroll unroll) {
    const Flow flow(code, control);
    const std::size_t before = sizeOf(code, flow.order());
    std::size_t size = before;
    for (const ir::NaturalLoop& loop : flow.loops()) {
        const ir::Terminator end = code.blocks[loop.latch].terminator;
        if (!loop.innermost || end.kind != ir::Terminator::Kind::Branch || end.unroll == 1 ||
            size >= kLargestUnrolledKernel ||
            countSteps(code, loop.blocks, &DraftStep::isAccess) == 0)
            continue;
        const std::size_t bodySize = sizeOf(code, loop.blocks);
        size += bodySize * unroll(flow, loop, end.unroll, bodySize);
    }
    return size != before;
}

} // namespace

bool rotateLoops(Draft& code, const Control& control) {
    bool changed = false;
    for (const ir::NaturalLoop& loop : Flow(code, control).loops()) {
        const ir::Terminator repeat = code.blocks[loop.latch].terminator;
        DraftBlock test = code.blocks[loop.header];
        if (repeat.kind != ir::Terminator::Kind::Jump || loop.exiting.empty() ||
            loop.exiting[0] != loop.header || test.steps.size() > kLargestRotatedTest ||
            std::ranges::any_of(test.steps, actsTogether))
            continue;
        code.blocks[loop.header].terminator.unroll = repeat.unroll;
        const ir::BlockId body = loop.blocks[1];
        redirect(test.terminator, body, ir::addBlockBefore(code.blocks, body));
        redirect(code.blocks[loop.before].terminator, loop.header,
                 static_cast<ir::BlockId>(code.blocks.size()));
        code.blocks.push_back(std::move(test));
        changed = true;
    }
    return changed;
}

bool unrollCountedLoops(Draft& code, const Control& control) {
    const auto unroll = [&](const Flow& flow, const ir::NaturalLoop& loop, std::uint32_t asked,
                            std::size_t size) {
        const std::size_t most = std::min<std::size_t>(asked == 0 ? ir::kUnrollFully : asked,
                                                       kLargestUnrolledLoop / size);
        const std::size_t trips = countTrips(flow, loop, most).trips;
        if (asked == 0 && countSteps(code, loop.blocks, indexesRegisters) == 0 &&
            unrollFactor(trips, compiledWeightOf(code, loop)) != trips)
            return std::size_t{0};
        ir::BlockId first = loop.header;
        for (std::size_t trip = 0; trip < trips; ++trip)
            first = copyBody(code, loop, first).header;
        redirect(code.blocks[loop.before].terminator, loop.header, first);
        return trips;
    };
    return unrollEach(code, control, unroll);
}

bool unrollLongLoops(Draft& code, const Control& control) {
    const auto unroll = [&](const Flow& flow, const ir::NaturalLoop& loop, std::uint32_t asked,
                            std::size_t size) -> std::size_t {
        if ((asked == 0 && compiledWeightOf(code, loop) > kHeaviestLoopUnrolledInPart) ||
            size * kTripsAtATime > kLargestUnrolledLoop ||
            loop.exiting != std::vector{loop.latch} ||
            countSteps(code, loop.blocks, actsTogether) != 0)
            return 0;
        const auto counting = countingStepsOf(flow, loop);
        if (!counting)
            return 0;
        const std::uint32_t copies = asked == 0 ? kTripsAtATime : std::min(asked, kTripsAtATime);
        unrollInPart(code, loop, *counting, copies, asked == ir::kUnrollFully ? 0 : asked / copies);
        return copies;
    };
    return unrollEach(code, control, unroll);
}

} // namespace warpscope::passes
