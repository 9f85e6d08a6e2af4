#include "model/executor/code.h"

#include "model/ir/passes/specialise.h"
#include "model/ir/passes/tighten.h"
#include "model/ir/passes/timing/timing.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace warpscope::ir {
namespace {

std::uint32_t flopsOf(const Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    if (!isFloat(instruction.type))
        return instruction.flops;
    if (opcode == Opcode::MulAdd)
        return 2;
    const bool counts = opcode == Opcode::Add || opcode == Opcode::Sub || opcode == Opcode::Mul ||
                        opcode == Opcode::Div || opcode == Opcode::Math;
    return counts ? 1 : instruction.flops;
}

bool widensInteger(const Operation& operation) {
    return operation.opcode == Opcode::Convert && !isFloat(operation.from) &&
           !isFloat(operation.type) && operation.type != Type::Bool;
}

std::vector<CodeBlock> weighBlocks(const Kernel& kernel) {
    std::vector<CodeBlock> blocks;
    for (const Block& block : kernel.blocks) {
        CodeBlock& weight = blocks.emplace_back();
        weight.instructions = block.terminator.kind == Terminator::Kind::Jump ? 0 : 1;
        for (const Instruction& each : block.instructions) {
            const bool copies = each.opcode == Opcode::Move ||
                                widensInteger({each.opcode, each.type, 0, each.from}) ||
                                (isAccess(each.opcode) && each.site == kNoSite);
            weight.instructions += copies ? 0 : 1;
            weight.flops += flopsOf(each);
        }
    }
    return blocks;
}

void markEndlessBlocks(const Kernel& kernel, std::vector<CodeBlock>& blocks) {
    for (CodeBlock& block : blocks)
        block.endless = true;
    for (bool changed = true; changed;) {
        changed = false;
        for (std::size_t block = blocks.size(); block-- > 0;) {
            const auto next = successorsOf(kernel.blocks[block]);
            if (blocks[block].endless &&
                (next.empty() || !blocks[next.front()].endless || !blocks[next.back()].endless)) {
                blocks[block].endless = false;
                changed = true;
            }
        }
    }
}

void markPollingLoops(const Kernel& kernel, std::vector<CodeBlock>& blocks) {
    const auto polls = [&](const Instruction& each) {
        if (each.results.empty() || each.site == kNoSite)
            return false;
        const CacheOp cacheOp = kernel.sites[each.site].cacheOp;
        return each.opcode == Opcode::Atomic || cacheOp == CacheOp::Volatile ||
               cacheOp == CacheOp::Cv;
    };
    std::optional<BlockId> lastPolling;
    for (BlockId block = 0; block < blocks.size(); ++block) {
        if (std::ranges::any_of(kernel.blocks[block].instructions, polls))
            lastPolling = block;
        for (const BlockId next : successorsOf(kernel.blocks[block]))
            blocks[block].polls |= lastPolling && next <= *lastPolling;
    }
}

CodeStep::Kind stepKindOf(const Operation& operation) {
    using Kind = CodeStep::Kind;
    const Opcode opcode = operation.opcode;
    if (opcode == Opcode::Special)
        return Kind::Special;
    if (!isPure(opcode))
        return isAccess(opcode)            ? Kind::Access
               : opcode == Opcode::Barrier ? Kind::Barrier
                                           : Kind::Other;
    if (opcode == Opcode::Move || (opcode == Opcode::MulAdd && !isFloat(operation.type)))
        return Kind::Linear;
    if (isFloat(operation.type) || operation.type == Type::Bool)
        return Kind::Pure;
    if (widensInteger(operation) || opcode == Opcode::Add || opcode == Opcode::Sub)
        return Kind::Linear;
    if (opcode >= Opcode::Equal && opcode <= Opcode::GreaterEqual)
        return Kind::Compare;
    return opcode == Opcode::Mul ? Kind::Mul : Kind::Pure;
}

/// Puts the operands of a linear step, or of a product with a constant, in the one form.
void makeLinear(CodeStep& step, const std::vector<WarpValue>& constants) {
    const Opcode opcode = step.operation.opcode;
    const auto [a, b, c] = step.operands;
    if (step.kind == CodeStep::Kind::Mul && b < 0)
        step.kind = CodeStep::Kind::Linear;
    if (step.kind != CodeStep::Kind::Linear)
        return;
    if (opcode != Opcode::MulAdd && opcode != Opcode::Convert)
        step.operation.from = Type::U64;
    if (opcode == Opcode::Mul || opcode == Opcode::MulAdd) {
        step.factor = constants[~b].base;
    } else if (opcode == Opcode::Add) {
        step.operands = {a, kZeroSlot, b};
    } else if (opcode == Opcode::Sub) {
        step.operands = {b, kZeroSlot, a};
        step.factor = ~std::uint64_t{0};
    }
    const Slot added = step.operands[2];
    step.addsConstant = added < 0 && step.factor == 1 && bytesOf(step.operation.from) == 8;
    step.addend = step.addsConstant ? constants[~added].base : 0;
}

/// Rough ratios of host time. Floats and loaded values seldom follow a pattern.
std::uint32_t weightOf(const CodeStep& step) {
    if (step.kind == CodeStep::Kind::Access)
        return step.hasValues ? 60 : 1;
    if (step.kind == CodeStep::Kind::Other)
        return 40;
    if (step.kind == CodeStep::Kind::Pure)
        return isFloat(step.operation.type) ? 16 : 4;
    return 1;
}

class StepWriter {
public:
    StepWriter(const Kernel& kernel, Code& code)
        : kernel_(kernel), code_(code), temporaries_(kernel.registerCount, -1),
          lastUses_(kernel.registerCount) {
        code_.slotCount = static_cast<int>(code.liveness.carriedCount());
        slotOf(Operand::constant(0));
    }

    void write(BlockId id) {
        const Block& block = kernel_.blocks[id];
        code_.blocks[id].firstStep = static_cast<std::uint32_t>(code_.steps.size());
        findLastUses(block);
        for (const Instruction& instruction : block.instructions)
            writeInstruction(id, instruction);
        if (block.instructions.empty() || block.instructions.back().opcode != Opcode::Barrier)
            writeTerminator(id, block.terminator);
        for (std::size_t step = code_.blocks[id].firstStep; step < code_.steps.size(); ++step)
            code_.blocks[id].weight += weightOf(code_.steps[step]);
        code_.steps.back().target = block.terminator.target;
        code_.steps.back().otherwise = block.terminator.otherwise;
        code_.blocks[id].steps =
            static_cast<std::uint32_t>(code_.steps.size()) - code_.blocks[id].firstStep;
    }

private:
    void findLastUses(const Block& block) {
        for (const Instruction& instruction : block.instructions) {
            for (const Reg result : instruction.results)
                lastUses_[result] = &instruction;
            for (const Operand& operand : instruction.operands)
                if (operand.isRegister())
                    lastUses_[operand.bits] = &instruction;
        }
        if (block.terminator.kind == Terminator::Kind::Branch &&
            block.terminator.condition.isRegister())
            lastUses_[block.terminator.condition.bits] = nullptr;
    }

    Slot slotOf(const Operand& operand) {
        if (!operand.isRegister()) {
            const auto [entry, added] =
                constants_.try_emplace(operand.bits, ~static_cast<Slot>(constants_.size()));
            if (added)
                code_.constants.push_back({operand.bits});
            return entry->second;
        }
        const std::uint32_t carried = code_.liveness.numberOf(static_cast<Reg>(operand.bits));
        if (carried != Liveness::kTemporary)
            return static_cast<Slot>(carried);
        Slot& slot = temporaries_[operand.bits];
        if (slot < 0 && freeSlots_.empty())
            freeSlots_.push_back(code_.slotCount++);
        if (slot < 0) {
            slot = freeSlots_.back();
            freeSlots_.pop_back();
        }
        return slot;
    }

    void releaseAfter(const Instruction* user, const Operand& operand) {
        if (operand.isRegister() && temporaries_[operand.bits] >= 0 &&
            lastUses_[operand.bits] == user)
            freeSlots_.push_back(std::exchange(temporaries_[operand.bits], -1));
    }

    void writeInstruction(BlockId block, const Instruction& instruction) {
        CodeStep& step = code_.steps.emplace_back();
        StepDetail& detail = code_.details.emplace_back();
        step.operation = {instruction.opcode, instruction.type, instruction.mode, instruction.from};
        step.kind = stepKindOf(step.operation);
        step.site = isAccess(instruction.opcode) ? instruction.site : kNoSite;
        step.written = instruction.written;
        step.hasValues = !instruction.results.empty() || step.written != Written::Ignored;
        step.hasDetail = instruction.opcode == Opcode::AsyncCopy ||
                         instruction.l2FetchBytes >= kLineBytes ||
                         (instruction.opcode == Opcode::Load && instruction.operands.size() > 2);
        detail.l2FetchBytes = instruction.l2FetchBytes;
        detail.range = step.site == kNoSite ? instruction.range : kernel_.sites[step.site].range;
        detail.note = instruction.note;
        detail.timedOp = instruction.timedOp;
        step.block = block;
        code_.passesValues |= step.written != Written::Ignored;
        code_.keepsLaneValues |= instruction.opcode == Opcode::Push ||
                                 (step.kind == CodeStep::Kind::Access && step.hasValues);
        if (step.kind == CodeStep::Kind::Compare)
            step.comparison = UniformComparison(step.operation);
        if (step.kind == CodeStep::Kind::Barrier) {
            const auto mode = static_cast<SyncMode>(instruction.mode);
            code_.hasBarriers = true;
            code_.hasWaits |= mode != SyncMode::Block;
            code_.passesValues |= step.hasValues && mode <= SyncMode::NamedSync;
        }
        if (step.kind == CodeStep::Kind::Special) {
            const auto which = static_cast<SpecialRegister>(instruction.mode);
            code_.readsClock |= which == SpecialRegister::Clock;
            code_.readsSm |= which == SpecialRegister::Sm;
        }
        for (const Operand& operand : instruction.operands)
            detail.operands.push_back(slotOf(operand));
        for (const Reg result : instruction.results)
            detail.results.push_back(slotOf(Operand::reg(result)));
        std::copy_n(detail.operands.begin(), std::min(step.operands.size(), detail.operands.size()),
                    step.operands.begin());
        makeLinear(step, code_.constants);
        step.result = detail.results.empty() ? 0 : detail.results[0];

        for (const Operand& operand : instruction.operands)
            releaseAfter(&instruction, operand);
        for (const Reg result : instruction.results)
            releaseAfter(&instruction, Operand::reg(result));
    }

    void writeTerminator(BlockId block, const Terminator& terminator) {
        CodeStep& step = code_.steps.emplace_back();
        code_.details.push_back({.range = terminator.range,
                                 .earlyExit = terminator.kind == Terminator::Kind::EarlyExit});
        step.block = block;
        step.kind =
            terminator.kind == Terminator::Kind::Jump ? CodeStep::Kind::Jump : CodeStep::Kind::Exit;
        if (terminator.kind == Terminator::Kind::Branch) {
            step.kind = CodeStep::Kind::Branch;
            step.operands[0] = slotOf(terminator.condition);
            releaseAfter(nullptr, terminator.condition);
        }
    }

    const Kernel& kernel_;
    Code& code_;
    std::unordered_map<std::uint64_t, Slot> constants_;
    std::vector<Slot> temporaries_;
    std::vector<Slot> freeSlots_;
    std::vector<const Instruction*> lastUses_;
};

/// __syncthreads is barrier 0, so where the kernel also names that barrier, all count as named.
void nameBlockBarriers(Kernel& kernel) {
    std::vector<Instruction*> plain;
    bool namesZero = false;
    for (Block& block : kernel.blocks) {
        for (Instruction& each : block.instructions) {
            const auto mode = static_cast<SyncMode>(each.mode);
            if (each.opcode == Opcode::Barrier && mode == SyncMode::Block)
                plain.push_back(&each);
            else if (each.opcode == Opcode::Barrier && mode <= SyncMode::NamedArrive)
                namesZero |= each.operands[0] == Operand::constant(0);
        }
    }
    if (!namesZero)
        return;
    for (Instruction* barrier : plain) {
        barrier->mode = static_cast<std::uint8_t>(SyncMode::NamedSync);
        barrier->operands.insert(barrier->operands.begin(), 2, Operand::constant(0));
    }
}

Code assembleLaunch(const Program& program, const Launch& launch, SliceGoal goal,
                    ArraySet& neededLater) {
    Code code;
    Kernel kernel = specialise(launch);
    nameBlockBarriers(kernel);
    code.blocks = weighBlocks(kernel);
    if (goal != SliceGoal::Loops)
        code.timed = timedCodeOf(kernel, launch, program.arrays);
    code.facts = slice(kernel, program.arrays, goal, neededLater);
    markEndlessBlocks(kernel, code.blocks);
    markPollingLoops(kernel, code.blocks);
    tighten(kernel);
    code.liveness = Liveness(kernel);
    StepWriter writer(kernel, code);
    for (BlockId block = 0; block < kernel.blocks.size(); ++block)
        writer.write(block);
    code.sites = std::move(kernel.sites);
    // The blocks of a cluster may read each other's values, so none can run alone.
    code.facts.writesGlobalValues |= code.passesValues && launch.clusterShape().count() > 1;
    return code;
}

} // namespace

bool Code::reaches(BlockId from, BlockId to) const {
    std::vector<bool> seen(blocks.size());
    for (std::vector<BlockId> pending{from}; !pending.empty();) {
        const BlockId block = pending.back();
        pending.pop_back();
        if (seen[block])
            continue;
        seen[block] = true;
        const CodeStep& last = steps[blocks[block].firstStep + blocks[block].steps - 1];
        if (last.kind != CodeStep::Kind::Exit)
            pending.push_back(last.target);
        if (last.kind == CodeStep::Kind::Branch)
            pending.push_back(last.otherwise);
    }
    return seen[to];
}

std::vector<Code> assemble(const Program& program, SliceGoal goal) {
    std::vector<Code> codes(program.launches.size());
    ArraySet neededLater;
    for (std::size_t launch = codes.size(); launch-- > 0;)
        codes[launch] = assembleLaunch(program, program.launches[launch], goal, neededLater);
    return codes;
}

Code assembleLoops(const Program& program, const Launch& launch) {
    ArraySet nothingLater;
    return assembleLaunch(program, launch, SliceGoal::Loops, nothingLater);
}

} // namespace warpscope::ir
