#include "model/program/evaluate.h"
#include "model/program/race_checker.h"
#include "model/ptx/assembler/assembler.h"
#include "model/ptx/cleanup.h"
#include "model/ptx/flow.h"

#include <algorithm>

namespace warpscope::ptx {
namespace {

using enum ir::Opcode;
using enum ir::Type;
using ir::AtomicOp;
using ir::Operand;

/// Earlier GPUs lock a word of shared memory, and their toolkits aggregate less.
constexpr int kFirstNativeSharedAtomics = 50;
/// From here on one instruction reduces any set of lanes, and one counts lanes by address.
constexpr int kFirstWarpReductions = 80;
constexpr int kBankBits = 31 * 4;

/// Which registers may differ between the lanes of a warp, as far as the assembler can tell.
class Variance {
public:
    explicit Variance(const Flow& flow) : varying(flow.code.registerCount) {
        flow.settle([&](const Step& step) {
            bool changed = false;
            for (const ir::Reg reg : step.results) {
                if (!varying[reg] && yieldsVarying(step))
                    varying[reg] = changed = true;
            }
            return changed;
        });
    }

    bool varies(const Operand& operand) const {
        return operand.isRegister() && varying[operand.bits];
    }

private:
    bool yieldsVarying(const Step& step) const {
        using enum ir::SpecialRegister;
        if (step.opcode == Special) {
            const auto which = static_cast<ir::SpecialRegister>(step.mode);
            return which <= ThreadZ || which == Lane || which == Clock;
        }
        const bool sharedByLanes = step.opcode == Load && step.space != StateSpace::Local &&
                                   step.space != StateSpace::Generic;
        return (!ir::isPure(step.opcode) && !sharedByLanes) ||
               std::ranges::any_of(step.operands,
                                   [&](const Operand& each) { return varies(each); });
    }

    std::vector<bool> varying;
};

Operand isLastOfItsPeers(Emitter& emit, ir::Type type, Operand key) {
    const Operand peers =
        emit.op(Match, type, {key, emit.special(ir::SpecialRegister::ActiveMask)});
    return emit.op(Equal, U32,
                   {emit.highestLaneOf(peers), emit.special(ir::SpecialRegister::Lane)});
}

/// Every lane's update takes effect, but only one lane per address is in the request.
void aggregate(Emitter& emit, const Step& atomic, bool needsWholeWarp) {
    Operand speaks = isLastOfItsPeers(emit, atomic.narrowAddress ? U32 : U64, atomic.operands[0]);
    if (needsWholeWarp) {
        const Operand active = emit.special(ir::SpecialRegister::ActiveMask);
        speaks = emit.op(Or, Bool, {speaks, emit.op(NotEqual, U32, {active, literal(kAllLanes)})});
    }
    Step silent = atomic;
    silent.role = Step::Role::Silent;
    emit.when(emit.op(Not, Bool, {speaks}), [&] { emit.emit(silent); });
    emit.when(speaks, [&] { emit.emit(atomic); });
}

/// Each round loads the word and tries a compare-and-swap, which serves one lane per bank.
void retryUntilStored(Emitter& emit, const Step& atomic) {
    const ir::BlockId round = emit.newBlock();
    const ir::BlockId done = emit.newBlock();
    emit.jump(round);
    emit.block = round;
    Step load = atomic;
    load.opcode = Load;
    load.role = Step::Role::Plain;
    load.mode = ir::kSpeculativeLoad;
    load.operands.resize(1);
    emit.emit(std::move(load), 1);

    const Operand address = emit.op(Add, U32, {atomic.operands[0], literal(atomic.offset)});
    const Operand wins =
        isLastOfItsPeers(emit, U32, emit.op(And, U32, {address, literal(kBankBits)}));
    emit.when(wins, [&] { emit.emit(atomic); });
    emit.branch(wins, done, round);
    emit.block = done;
}

void rewriteAtomic(Emitter& emit, const Step& atomic, const Variance& variance, int capability) {
    auto operation = static_cast<AtomicOp>(atomic.mode);
    Operand value = atomic.operands[1];
    if (operation == AtomicOp::Increment && !value.isRegister() &&
        ir::extend(U32, value.bits) == kAllLanes) {
        operation = AtomicOp::Add;
        value = literal(1);
    }
    const bool adds = operation == AtomicOp::Add;
    const bool shared = atomic.space == StateSpace::Shared;
    const bool word = ir::bytesOf(atomic.type) == 4 && !ir::isFloat(atomic.type);
    const bool returns = !atomic.results.empty();
    if (shared && adds && !word)
        return retryUntilStored(emit, atomic);
    if (shared && adds && !returns && value == literal(1) && capability >= kFirstWarpReductions)
        return aggregate(emit, atomic, false);

    const bool sameValue = !variance.varies(value);
    const bool combines = word ? adds || (operation <= AtomicOp::Xor && !returns)
                               : adds && sameValue && !ir::isFloat(atomic.type);
    if (!combines || atomic.space == StateSpace::Generic || variance.varies(atomic.operands[0]))
        return emit.emit(atomic);
    aggregate(emit, atomic, !sameValue && (returns || capability < kFirstWarpReductions));
}

} // namespace

void rewriteAtomics(Code& code, const Job& job) {
    if (job.gpu.computeCapability < kFirstNativeSharedAtomics)
        return;
    const std::vector<bool> used = usedRegisters(code, true);
    const Variance variance(Flow(code, job.control));
    rewriteSteps(code, [&](Emitter& emit, const Step& step) {
        if (step.opcode != Atomic || step.role != Step::Role::Adjustable)
            return emit.emit(step);
        Step atomic = step;
        std::erase_if(atomic.results, [&](ir::Reg reg) { return !used[reg]; });
        rewriteAtomic(emit, atomic, variance, job.gpu.computeCapability);
    });
}

} // namespace warpscope::ptx
