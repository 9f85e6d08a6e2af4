#include "model/cuda/lowering/builder.h"

#include <algorithm>
#include <utility>

namespace warpscope::source {
namespace {

std::vector<ir::BlockId*> successorsOf(ir::Terminator& end) {
    if (end.kind == ir::Terminator::Kind::Branch)
        return {&end.target, &end.otherwise};
    if (end.kind == ir::Terminator::Kind::Jump)
        return {&end.target};
    return {};
}

/// How many reachable edges enter each block. The entry has one from outside.
std::vector<int> countEntries(ir::Kernel& kernel) {
    std::vector<int> entries(kernel.blocks.size());
    entries[0] = 1;
    for (std::vector<ir::BlockId> open{0}; !open.empty();) {
        ir::Terminator& end = kernel.blocks[open.back()].terminator;
        open.pop_back();
        for (const ir::BlockId* next : successorsOf(end))
            if (entries[*next]++ == 0)
                open.push_back(*next);
    }
    return entries;
}

} // namespace

std::optional<Operand> fold(const ir::Operation& operation, std::span<const Operand> operands) {
    std::array<std::uint64_t, 3> bits{};
    int pointers = 0;
    for (std::size_t k = 0; k < operands.size(); ++k) {
        if (operands[k].isRegister())
            return std::nullopt;
        bits[k] = operands[k].bits;
        pointers += operands[k].kind == Operand::Kind::Pointer ? 1 : 0;
    }
    if (ir::isIntegerDivision(operation.opcode, operation.type) &&
        ir::extend(operation.type, bits[1]) == 0)
        return std::nullopt;
    Operand result = Operand::constant(ir::evaluate(operation, bits[0], bits[1], bits[2]));
    if (pointers == 0 || ir::resultType(operation) == ir::Type::Bool)
        return result;
    if (operation.opcode == ir::Opcode::Move)
        return operands[0];
    const bool offset = operation.opcode == ir::Opcode::Add || operation.opcode == ir::Opcode::Sub;
    if (!offset || pointers > 1 || ir::bytesOf(operation.type) < 8)
        return std::nullopt;
    result.kind = Operand::Kind::Pointer;
    return result;
}

Builder::Builder() {
    newBlock();
    const ir::BlockId start = newBlock();
    jump(start);
    block = start;
}

ir::Reg Builder::newRegister(RegionId declaredIn) {
    registerRegions.push_back(declaredIn);
    return kernel.registerCount++;
}

Operand Builder::compute(const ir::Operation& operation, std::vector<Operand> operands) {
    if (const std::optional<Operand> folded = fold(operation, operands))
        return *folded;
    return emitValue({operation.opcode,
                      operation.type,
                      {},
                      std::move(operands),
                      operation.mode,
                      operation.from});
}

Operand Builder::binary(ir::Opcode opcode, ir::Type type, Operand a, Operand b) {
    const bool adds = opcode == ir::Opcode::Add || opcode == ir::Opcode::Sub;
    const bool scales = opcode == ir::Opcode::Mul || opcode == ir::Opcode::Div;
    if (!ir::isFloat(type) && (adds || scales) && b == Operand::constant(adds ? 0 : 1))
        return a;
    return compute({opcode, type}, {a, b});
}

Operand Builder::convert(ir::Type to, ir::Type from, Operand value) {
    const bool sameBits = !ir::isFloat(to) && !ir::isFloat(from) && to != ir::Type::Bool &&
                          from != ir::Type::Bool && ir::bytesOf(to) == ir::bytesOf(from);
    if (to == from || (sameBits && value.kind != Operand::Kind::Constant))
        return value;
    return compute({ir::Opcode::Convert, to, 0, from}, {value});
}

Operand Builder::snapshot(ir::Type type, Operand value) {
    return value.isRegister() ? emitValue({ir::Opcode::Move, type, {}, {value}}) : value;
}

void Builder::assign(ir::Reg target, ir::Type type, Operand value) {
    if (registerRegions[target] != region)
        guardedAssignments.emplace_back(target, region);
    emit({ir::Opcode::Move, type, {target}, {value}});
}

Operand Builder::special(ir::SpecialRegister which) {
    const ir::Instruction read{
        ir::Opcode::Special, ir::Type::U32, {}, {}, static_cast<std::uint8_t>(which)};
    if (which == ir::SpecialRegister::ActiveMask || which == ir::SpecialRegister::Clock)
        return emitValue(read);
    std::optional<Operand>& known = specials[static_cast<int>(which)];
    if (!known) {
        const ir::BlockId current = std::exchange(block, 0);
        known = emitValue(read);
        block = current;
    }
    return *known;
}

void Builder::emit(ir::Instruction instruction) {
    instruction.range = place;
    kernel.blocks[block].instructions.push_back(std::move(instruction));
    ++instructionCount;
}

Operand Builder::emitValue(ir::Instruction instruction) {
    const ir::Reg result = newRegister();
    instruction.results = {result};
    emit(std::move(instruction));
    return Operand::reg(result);
}

ir::BlockId Builder::newBlock() {
    kernel.blocks.emplace_back();
    return static_cast<ir::BlockId>(kernel.blocks.size() - 1);
}

void Builder::jump(ir::BlockId target) {
    kernel.blocks[block].terminator = {ir::Terminator::Kind::Jump, {}, target, 0, place};
}

void Builder::branch(Operand condition, ir::BlockId yes, ir::BlockId no) {
    if (condition.isRegister())
        kernel.blocks[block].terminator = {ir::Terminator::Kind::Branch, condition, yes, no, place};
    else
        jump((condition.bits & 1) != 0 ? yes : no);
}

void Builder::exit(ir::Terminator::Kind kind) {
    kernel.blocks[block].terminator = {kind, {}, 0, 0, place};
}

bool Builder::isHarmless(ir::BlockId id) const {
    constexpr std::size_t kMostInstructions = 16;
    const std::vector<ir::Instruction>& instructions = kernel.blocks[id].instructions;
    return instructions.size() <= kMostInstructions &&
           std::ranges::all_of(instructions, [](const ir::Instruction& each) {
               // Float arithmetic is counted, and a Move assigns to a variable.
               const bool flop = ir::isFloat(each.type) && (each.opcode < ir::Opcode::Equal ||
                                                            each.opcode == ir::Opcode::Math);
               const bool mayFail = ir::isIntegerDivision(each.opcode, each.type) &&
                                    (each.operands[1].isRegister() || each.operands[1].bits == 0);
               return ir::isPure(each.opcode) && each.opcode != ir::Opcode::Move && !flop &&
                      !mayFail;
           });
}

void Builder::absorb(ir::BlockId id) {
    std::vector<ir::Instruction> moved = std::exchange(kernel.blocks[id].instructions, {});
    std::ranges::move(moved, std::back_inserter(kernel.blocks[block].instructions));
}

RegionId Builder::openRegion(std::vector<Operand> conditions, bool opaque) {
    regions.push_back({region, std::move(conditions), opaque});
    return std::exchange(region, static_cast<RegionId>(regions.size() - 1));
}

void tidyBlocks(ir::Kernel& kernel) {
    std::vector<int> entries = countEntries(kernel);
    for (ir::BlockId id = 0; id < kernel.blocks.size(); ++id) {
        ir::Block& block = kernel.blocks[id];
        while (entries[id] != 0 && block.terminator.kind == ir::Terminator::Kind::Jump &&
               entries[block.terminator.target] == 1) {
            entries[block.terminator.target] = 0;
            ir::Block& next = kernel.blocks[block.terminator.target];
            std::ranges::move(next.instructions, std::back_inserter(block.instructions));
            block.terminator = next.terminator;
        }
    }
    std::vector<ir::BlockId> renumbered(kernel.blocks.size());
    std::vector<ir::Block> kept;
    for (ir::BlockId id = 0; id < kernel.blocks.size(); ++id) {
        renumbered[id] = static_cast<ir::BlockId>(kept.size());
        if (entries[id] != 0)
            kept.push_back(std::move(kernel.blocks[id]));
    }
    for (ir::Block& block : kept)
        for (ir::BlockId* next : successorsOf(block.terminator))
            *next = renumbered[*next];
    kernel.blocks = std::move(kept);
}

void tidySites(ir::Kernel& kernel) {
    std::vector<std::uint32_t*> uses;
    std::vector<bool> used(kernel.sites.size());
    for (ir::Block& block : kernel.blocks)
        for (ir::Instruction& instruction : block.instructions)
            if (instruction.site != ir::kNoSite) {
                uses.push_back(&instruction.site);
                used[instruction.site] = true;
            }
    std::vector<std::uint32_t> renumbered(kernel.sites.size());
    std::vector<Site> kept;
    for (std::size_t site = 0; site < kernel.sites.size(); ++site) {
        renumbered[site] = static_cast<std::uint32_t>(kept.size());
        if (used[site])
            kept.push_back(std::move(kernel.sites[site]));
    }
    for (std::uint32_t* site : uses)
        *site = renumbered[*site];
    kernel.sites = std::move(kept);
}

} // namespace warpscope::source
