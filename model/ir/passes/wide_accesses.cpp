#include "model/ir/passes/wide_accesses.h"

namespace warpscope::ir {
namespace {

std::size_t wordsMovedBy(const Instruction& instruction) {
    if (instruction.opcode == Opcode::Load)
        return instruction.results.size();
    return instruction.opcode == Opcode::Store ? instruction.operands.size() - 1 : 0;
}

void appendHalves(Instruction lower, Reg upperAddress, std::vector<Instruction>& output) {
    const auto half = static_cast<std::ptrdiff_t>(wordsMovedBy(lower) / 2);
    // First, since the lower half may load into the register that holds the address.
    output.push_back({.opcode = Opcode::Add,
                      .results = {upperAddress},
                      .operands = {lower.operands[0], Operand::constant(kWidestInEverySpace)},
                      .range = lower.range});
    Instruction upper = lower;
    upper.operands[0] = Operand::reg(upperAddress);
    if (lower.opcode == Opcode::Load) {
        lower.results.resize(half);
        upper.results.erase(upper.results.begin(), upper.results.begin() + half);
    } else {
        lower.operands.resize(1 + half);
        upper.operands.erase(upper.operands.begin() + 1, upper.operands.begin() + 1 + half);
    }
    output.push_back(std::move(lower));
    output.push_back(std::move(upper));
}

} // namespace

void halveWideAccesses(Kernel& kernel, const std::function<bool(const Instruction&)>& isTooWide) {
    for (Block& block : kernel.blocks) {
        std::vector<Instruction> output;
        for (Instruction& each : block.instructions) {
            if (wordsMovedBy(each) * bytesOf(each.type) > kWidestInEverySpace && isTooWide(each))
                appendHalves(std::move(each), kernel.registerCount++, output);
            else
                output.push_back(std::move(each));
        }
        block.instructions = std::move(output);
    }
}

} // namespace warpscope::ir
