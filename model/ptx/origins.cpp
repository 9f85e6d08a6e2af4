#include "model/ptx/code/flow.h"
#include "model/ptx/pointers.h"

#include <algorithm>

namespace warpscope::ptx {
namespace {

/// The operands whose address a step may pass on, moved or masked.
std::span<const ir::Operand> addressInputsOf(const Step& step) {
    const std::span<const ir::Operand> all = step.operands;
    if (ir::isFloat(step.type) || ir::bytesOf(step.type) < 4)
        return {};
    switch (step.opcode) {
    case ir::Opcode::Add:
    case ir::Opcode::And:
    case ir::Opcode::Or:
    case ir::Opcode::Xor:
    case ir::Opcode::Min:
    case ir::Opcode::Max:
        return all;
    case ir::Opcode::Move:
    case ir::Opcode::Sub:
    case ir::Opcode::Convert:
    case ir::Opcode::Shuffle:
        return all.first(1);
    case ir::Opcode::MulAdd:
        return all.last(1);
    case ir::Opcode::Select:
        return all.last(2);
    default:
        return {};
    }
}

Origin eitherOrigin(Origin a, Origin b) {
    if (a.kind == Origin::Kind::None || b.kind == Origin::Kind::None)
        return a.kind == Origin::Kind::None ? b : a;
    return a == b ? a : Origin{Origin::Kind::Several};
}

class OriginAnalysis {
public:
    OriginAnalysis(const Flow& flow, std::span<const Slot> scalars)
        : registers(flow.code.registerCount) {
        for (std::uint32_t i = 0; i < scalars.size(); ++i) {
            if (scalars[i].pointer)
                registers[flow.code.parameters[i]] = {Origin::Kind::Parameter, i};
        }
        flow.settle([&](const Step& step) { return update(step, false); });
        // Only now is it clear which registers also take addresses from elsewhere, such as memory.
        flow.settle([&](const Step& step) { return update(step, true); });
    }

    Origin of(const ir::Operand& operand) const {
        if (operand.kind == ir::Operand::Kind::Pointer)
            return {Origin::Kind::Array, static_cast<std::uint32_t>(ir::arrayOf(operand.bits))};
        return operand.isRegister() ? registers[operand.bits] : Origin{};
    }

private:
    bool update(const Step& step, bool distrust) {
        Origin found;
        bool stranger = false;
        for (const ir::Operand& input : addressInputsOf(step)) {
            found = eitherOrigin(found, of(input));
            stranger = stranger || (input.isRegister() && of(input).kind == Origin::Kind::None);
        }
        if (step.opcode != ir::Opcode::Select && !step.isCopy())
            stranger = found.kind == Origin::Kind::None && step.opcode != ir::Opcode::Pop;
        bool changed = false;
        for (const ir::Reg reg : step.results) {
            Origin joined = eitherOrigin(registers[reg], found);
            if (distrust && stranger && joined.kind != Origin::Kind::None)
                joined = {Origin::Kind::Several};
            changed = changed || joined != registers[reg];
            registers[reg] = joined;
        }
        return changed;
    }

    std::vector<Origin> registers;
};

/// Which registers of 32-bit code hold a global or generic address.
class WidePointers {
public:
    WidePointers(const Flow& flow, std::span<const Slot> scalars, const Arrays& arrays)
        : arrays(arrays), registers(flow.code.registerCount) {
        for (std::size_t i = 0; i < scalars.size(); ++i)
            registers[flow.code.parameters[i]] = scalars[i].pointer;
        flow.settle([&](const Step& step) {
            if (!yieldedBy(step) || registers[step.results[0]])
                return false;
            registers[step.results[0]] = true;
            return true;
        });
    }

    bool in(const ir::Operand& operand) const {
        return operand.isRegister()
                   ? registers[operand.bits]
                   : operand.kind == ir::Operand::Kind::Pointer && !arrays.offsetOf(operand);
    }

    bool yieldedBy(const Step& step) const {
        return step.role == Step::Role::ToGeneric ||
               (step.role == Step::Role::Plain && step.opcode != ir::Opcode::Convert &&
                std::ranges::any_of(addressInputsOf(step),
                                    [&](const ir::Operand& input) { return in(input); }));
    }

private:
    const Arrays& arrays;
    std::vector<bool> registers;
};

} // namespace

void traceOrigins(Code& code, std::span<const Slot> scalars, const Control& control) {
    const OriginAnalysis origins(Flow(code, control), scalars);
    for (CodeBlock& block : code.blocks) {
        for (Step& step : block.steps) {
            if (step.isAccess() || step.opcode == ir::Opcode::Move)
                step.origin = origins.of(step.operands[0]);
        }
    }
}

void widenPointers(Code& code, std::span<const Slot> scalars, const Job& job) {
    const WidePointers pointers(Flow(code, job.control), scalars, job.arrays);
    rewriteSteps(code, [&](Emitter& emit, const Step& narrow) {
        Step step = narrow;
        if (step.isAccess() && pointers.in(step.operands[0]))
            step.narrowAddress = false;
        if (ir::bytesOf(step.type) != 4 || !pointers.yieldedBy(step))
            return emit.emit(std::move(step));
        if (step.opcode == ir::Opcode::MulAdd) {
            step.opcode = ir::Opcode::Add;
            step.operands = {
                emit.op(ir::Opcode::Mul, step.type, {step.operands[0], step.operands[1]}),
                step.operands[2]};
        }
        step.type = ir::Type::U64;
        const std::size_t first = step.opcode == ir::Opcode::Select ? 1 : 0;
        for (std::size_t i = first; i < step.operands.size(); ++i) {
            if (!pointers.in(step.operands[i]))
                step.operands[i] = emit.convert(ir::Type::I64, ir::Type::I32, step.operands[i]);
        }
        emit.emit(std::move(step));
    });
}

} // namespace warpscope::ptx
