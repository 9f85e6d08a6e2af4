#include "model/cuda/lowering/code_builder.h"

#include <algorithm>
#include <utility>

namespace warpscope::source {

CodeBuilder::CodeBuilder() : Builder({.blocks = {ir::Block{}}, .isAsWritten = true}) {
    continueIn(newBlock());
}

ir::Reg CodeBuilder::newRegisters(std::uint32_t count) {
    registerRegions.insert(registerRegions.end(), count, region);
    return Builder::newRegisters(count);
}

void CodeBuilder::assign(ir::Reg target, Operand value, ir::Type type) {
    if (registerRegions[target] != region)
        guardedAssignments.emplace_back(target, region);
    Builder::assign(target, value, type);
}

Operand CodeBuilder::special(ir::SpecialRegister which) {
    if (which == ir::SpecialRegister::ActiveMask || which == ir::SpecialRegister::Clock)
        return Builder::special(which);
    if (!specials.contains(which)) {
        const ir::BlockId current = std::exchange(block, 0);
        specials[which] = Builder::special(which);
        block = current;
    }
    return specials[which];
}

bool CodeBuilder::isHarmless(ir::BlockId id) const {
    constexpr std::size_t kMostInstructions = 16;
    const std::vector<ir::Instruction>& instructions = kernel.blocks[id].instructions;
    return instructions.size() <= kMostInstructions &&
           std::ranges::all_of(instructions, [](const ir::Instruction& each) {
               // Float arithmetic would add to the count of flops, and a Move would change a
               // variable.
               const bool flop = ir::isFloat(each.type) && (each.opcode < ir::Opcode::Equal ||
                                                            each.opcode == ir::Opcode::Math);
               const bool mayFail = ir::isIntegerDivision(each.opcode, each.type) &&
                                    (each.operands[1].isRegister() || each.operands[1].bits == 0);
               return ir::isPure(each.opcode) && each.opcode != ir::Opcode::Move && !flop &&
                      !mayFail;
           });
}

void CodeBuilder::absorb(ir::BlockId id) {
    std::vector<ir::Instruction> moved = std::exchange(kernel.blocks[id].instructions, {});
    std::ranges::move(moved, std::back_inserter(kernel.blocks[block].instructions));
}

RegionId CodeBuilder::openRegion(std::vector<Operand> conditions, bool opaque) {
    regions.push_back({region, std::move(conditions), opaque});
    return std::exchange(region, static_cast<RegionId>(regions.size() - 1));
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
