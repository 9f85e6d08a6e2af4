#include "model/ir/passes/draft/code.h"

#include "model/base/wording.h"
#include "model/ir/evaluate.h"

#include <algorithm>
#include <utility>

namespace warpscope::passes {

ir::Type unsignedOf(int bytes) {
    using enum ir::Type;
    return bytes <= 1 ? U8 : bytes <= 2 ? U16 : bytes <= 4 ? U32 : U64;
}

void Emitter::countStep() {
    // A copy of a function takes registers even for the instructions that it never reaches.
    if (std::max<std::size_t>(++emitted, code.registerCount / 4) > kMaxLoweredSteps)
        throw InputError("the kernel has more than " + formatCount(kMaxLoweredSteps) +
                             " instructions with its calls inlined",
                         range, InputError::Kind::Limit);
}

ir::BlockId Emitter::newBlock() {
    code.blocks.emplace_back();
    return static_cast<ir::BlockId>(code.blocks.size() - 1);
}

Step Emitter::draft(ir::Opcode opcode, ir::Type type, std::vector<ir::Operand> operands) const {
    Step step;
    step.opcode = opcode;
    step.type = type;
    step.operands = std::move(operands);
    step.range = range;
    step.statement = statement;
    return step;
}

void Emitter::emit(Step step) {
    countStep();
    code.blocks[block].steps.push_back(std::move(step));
}

std::vector<ir::Operand> Emitter::emit(Step step, std::size_t resultCount) {
    std::vector<ir::Operand> results;
    step.results.clear();
    for (std::size_t i = 0; i < resultCount; ++i) {
        step.results.push_back(newRegister());
        results.push_back(ir::Operand::reg(step.results.back()));
    }
    emit(std::move(step));
    return results;
}

ir::Operand Emitter::folded(Step step) {
    const bool constant = std::ranges::all_of(step.operands, [](const ir::Operand& operand) {
        return operand.kind == ir::Operand::Kind::Constant;
    });
    const bool mayFail = step.opcode == ir::Opcode::Div || step.opcode == ir::Opcode::Rem;
    if (!constant || mayFail || !ir::isPure(step.opcode))
        return emit(std::move(step), 1)[0];
    step.operands.resize(3);
    return ir::Operand::constant(ir::evaluate({step.opcode, step.type, step.mode, step.from},
                                              step.operands[0].bits, step.operands[1].bits,
                                              step.operands[2].bits));
}

ir::Operand Emitter::op(ir::Opcode opcode, ir::Type type, std::vector<ir::Operand> operands) {
    return folded(draft(opcode, type, std::move(operands)));
}

ir::Operand Emitter::convert(ir::Type to, ir::Type from, ir::Operand value, ir::Rounding rounding) {
    const bool integers =
        !ir::isFloat(to) && !ir::isFloat(from) && to != ir::Type::Bool && from != ir::Type::Bool;
    if (to == from || (integers && ir::bytesOf(to) == ir::bytesOf(from)))
        return value;
    Step step = draft(ir::Opcode::Convert, to, {value});
    step.from = from;
    step.mode = static_cast<std::uint8_t>(rounding);
    return folded(std::move(step));
}

ir::Operand Emitter::special(ir::SpecialRegister which) {
    return op(ir::Opcode::Special, which, ir::Type::U32, {});
}

ir::Operand Emitter::pack(std::span<const ir::Operand> parts, int partBytes) {
    const ir::Type type = unsignedOf(partBytes * static_cast<int>(parts.size()));
    ir::Operand whole = convert(type, unsignedOf(partBytes), parts[0]);
    for (std::size_t i = 1; i < parts.size(); ++i) {
        const ir::Operand part = convert(type, unsignedOf(partBytes), parts[i]);
        const ir::Operand shifted =
            op(ir::Opcode::ShiftLeft, type, {part, literal(8 * partBytes * i)});
        whole = op(ir::Opcode::Or, type, {whole, shifted});
    }
    return whole;
}

std::vector<ir::Operand> Emitter::unpack(ir::Operand whole, std::size_t parts, int partBytes) {
    const ir::Type type = unsignedOf(partBytes * static_cast<int>(parts));
    std::vector<ir::Operand> result{op(ir::Opcode::Move, type, {whole})};
    for (std::size_t i = 1; i < parts; ++i)
        result.push_back(op(ir::Opcode::ShiftRight, type, {whole, literal(8 * partBytes * i)}));
    return result;
}

ir::Operand Emitter::lowestLaneOf(ir::Operand mask) {
    const ir::Operand reversed = op(ir::Opcode::ReverseBits, ir::Type::U32, {mask});
    return op(ir::Opcode::LeadingZeros, ir::Type::U32, {reversed});
}

ir::Operand Emitter::highestLaneOf(ir::Operand mask) {
    const ir::Operand above = op(ir::Opcode::LeadingZeros, ir::Type::U32, {mask});
    return op(ir::Opcode::Sub, ir::Type::U32, {literal(kWarpLanes - 1), above});
}

void Emitter::assign(ir::Reg target, ir::Operand value, ir::Type type) {
    Step step = draft(ir::Opcode::Move, type, {value});
    step.results = {target};
    emit(std::move(step));
}

void Emitter::finish(ir::Terminator::Kind kind, ir::Operand condition, ir::BlockId target,
                     ir::BlockId otherwise) {
    countStep();
    code.blocks[block].terminator = {kind, condition, target, otherwise, range};
}

void Emitter::branch(ir::Operand condition, ir::BlockId target, ir::BlockId otherwise) {
    finish(ir::Terminator::Kind::Branch, condition, target, otherwise);
}

void Emitter::when(ir::Operand condition, const std::function<void()>& body) {
    const ir::BlockId inside = newBlock();
    const ir::BlockId after = newBlock();
    branch(condition, inside, after);
    block = inside;
    body();
    jump(after);
    block = after;
}

void rewriteSteps(Code& code, const std::function<void(Emitter&, const Step&)>& rewrite) {
    Emitter emitter(code);
    std::vector<std::vector<Step>> old(code.blocks.size());
    for (ir::BlockId id = 0; id < old.size(); ++id) {
        old[id] = std::exchange(code.blocks[id].steps, {});
        const ir::Terminator terminator = code.blocks[id].terminator;
        emitter.block = id;
        for (const Step& step : old[id]) {
            emitter.range = step.range;
            emitter.statement = step.statement;
            rewrite(emitter, step);
        }
        code.blocks[emitter.block].terminator = terminator;
    }
}

} // namespace warpscope::passes
