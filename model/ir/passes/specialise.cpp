// A kernel is lowered once, but it runs with the arguments and dimensions of one launch. This puts
// those in as constants and folds what follows from them, so that the executor never repeats that
// work and never sees a branch that the launch has decided.

#include "model/ir/passes/specialise.h"

#include "model/ir/control_flow.h"
#include "model/ir/evaluate.h"
#include "model/ir/transfers.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace warpscope::ir {
namespace {

// Folding a branch can leave a variable with one definition, which the next round folds in turn.
constexpr int kFoldingRounds = 3;

std::optional<std::uint64_t> knownSpecial(const Launch& launch, SpecialRegister special) {
    const std::array sides{launch.block.x, launch.block.y, launch.block.z,
                           launch.grid.x,  launch.grid.y,  launch.grid.z};
    const auto index = static_cast<std::size_t>(special);
    if (special <= SpecialRegister::BlockZ)
        return sides[index] == 1 ? std::optional<std::uint64_t>(0) : std::nullopt;
    if (special <= SpecialRegister::GridDimZ)
        return sides[index - sides.size()];
    if (special == SpecialRegister::DynamicSharedBytes)
        return launch.dynamicSharedBytes;
    if (special >= SpecialRegister::ClusterDimX && special <= SpecialRegister::ClusterDimZ) {
        const Dim3 cluster = launch.clusterShape();
        return std::array{
            cluster.x, cluster.y,
            cluster.z}[index - static_cast<std::size_t>(SpecialRegister::ClusterDimX)];
    }
    return std::nullopt;
}

/// The operand that an integer instruction passes on unchanged.
std::optional<Operand> passedOperand(const Instruction& instruction) {
    const std::vector<Operand>& in = instruction.operands;
    const Opcode opcode = instruction.opcode;
    if (opcode == Opcode::Select && !in[0].isRegister())
        return in[(in[0].bits & 1) != 0 ? 1 : 2];
    if (isFloat(instruction.type))
        return std::nullopt;
    if (opcode == Opcode::Convert && !isFloat(instruction.from) && instruction.type != Type::Bool &&
        instruction.from != Type::Bool && bytesOf(instruction.type) <= bytesOf(instruction.from))
        return in[0];
    if (opcode != Opcode::Add && opcode != Opcode::Mul)
        return std::nullopt;
    const Operand neutral = Operand::constant(opcode == Opcode::Mul ? 1 : 0);
    if (in[0] == neutral || in[1] == neutral)
        return in[0] == neutral ? in[1] : in[0];
    return std::nullopt;
}

std::optional<Operand> foldedValue(const Launch& launch, const Instruction& instruction) {
    if (instruction.opcode == Opcode::Special) {
        const auto value = knownSpecial(launch, static_cast<SpecialRegister>(instruction.mode));
        return value ? std::optional(Operand::constant(*value)) : std::nullopt;
    }
    if (!isPure(instruction.opcode))
        return std::nullopt;
    if (instruction.opcode == Opcode::Move)
        return instruction.operands[0];
    if (const auto passed = passedOperand(instruction))
        return passed;
    if (std::ranges::any_of(instruction.operands, &Operand::isRegister))
        return std::nullopt;
    std::array<std::uint64_t, 3> in{};
    bool fromPointer = false;
    for (std::size_t index = 0; index < instruction.operands.size(); ++index) {
        in[index] = instruction.operands[index].bits;
        fromPointer |= instruction.operands[index].kind == Operand::Kind::Pointer;
    }
    const Operation operation = operationOf(instruction);
    if (divides(operation.opcode) && extend(operation.type, in[1]) == 0)
        return std::nullopt;
    const std::uint64_t bits = evaluate(operation, in[0], in[1], in[2]);
    const bool pointer = fromPointer && bits >= pointerTo(0) / 2;
    return Operand{pointer ? Operand::Kind::Pointer : Operand::Kind::Constant, bits};
}

/// Replaces registers by the constants or registers that they are known to copy.
class Folder {
public:
    Folder(const Launch& launch, Kernel& kernel)
        : launch_(launch), kernel_(kernel), definitions_(kernel.registerCount),
          copies_(kernel.registerCount), versions_(kernel.registerCount) {
        const Liveness liveness(kernel);
        for (Reg reg = 0; reg < kernel.registerCount; ++reg) {
            const std::uint32_t number = liveness.numberOf(reg);
            // The zero that a register starts with is a definition too, if anything may read it.
            definitions_[reg] =
                number != Liveness::kTemporary && liveness.isLive(0, number) ? 1 : 0;
        }
        for (const Block& block : kernel.blocks)
            for (const Instruction& instruction : block.instructions)
                for (const Reg result : instruction.results)
                    ++definitions_[result];
    }

    /// Returns whether a branch was decided.
    bool run() {
        bool decided = false;
        for (block_ = 0; block_ < kernel_.blocks.size(); ++block_) {
            for (Instruction& instruction : kernel_.blocks[block_].instructions)
                fold(instruction);
            Terminator& end = kernel_.blocks[block_].terminator;
            if (end.kind != Terminator::Kind::Branch)
                continue;
            substitute(end.condition);
            if (end.condition.isRegister())
                continue;
            end.target = *nextBlock(end, end.condition.bits);
            end.kind = Terminator::Kind::Jump;
            decided = true;
        }
        return decided;
    }

private:
    struct Copy {
        Operand source;
        std::uint32_t sourceVersion = 0;
        BlockId block = 0;
        bool fromLaunch = false;
    };

    /// Returns whether it has put in a constant of the launch.
    bool substitute(Operand& operand) const {
        if (!operand.isRegister() || !copies_[operand.bits])
            return false;
        const Copy& copy = *copies_[operand.bits];
        const bool holds =
            copy.source.isRegister()
                ? copy.block == block_ && versions_[copy.source.bits] == copy.sourceVersion
                : copy.block == block_ || definitions_[operand.bits] == 1;
        if (holds)
            operand = copy.source;
        return holds && copy.fromLaunch;
    }

    void fold(Instruction& instruction) {
        for (std::size_t at = 0; at < instruction.operands.size(); ++at) {
            if (substitute(instruction.operands[at]) && at < 8)
                instruction.fromLaunch |= 1U << at;
        }
        const std::optional<Operand> value = foldedValue(launch_, instruction);
        for (const Reg result : instruction.results) {
            copies_[result].reset();
            ++versions_[result];
        }
        if (!value)
            return;
        const bool fromLaunch = !value->isRegister() && (instruction.fromLaunch != 0 ||
                                                         instruction.opcode == Opcode::Special);
        instruction.fromLaunch = fromLaunch ? 1 : 0;
        instruction.opcode = Opcode::Move;
        instruction.type = Type::U64;
        instruction.operands = {*value};
        copies_[instruction.results[0]] =
            Copy{*value, value->isRegister() ? versions_[value->bits] : 0, block_, fromLaunch};
    }

    const Launch& launch_;
    Kernel& kernel_;
    BlockId block_ = 0;
    std::vector<int> definitions_;
    std::vector<std::optional<Copy>> copies_;
    std::vector<std::uint32_t> versions_;
};

/// Also turns "t = a + b; x = t" into "x = a + b".
void removeUnreadArithmetic(Kernel& kernel) {
    std::vector<int> reads = countReads(kernel);
    for (auto block = kernel.blocks.rbegin(); block != kernel.blocks.rend(); ++block) {
        std::vector<Instruction> kept;
        for (auto each = block->instructions.rbegin(); each != block->instructions.rend(); ++each) {
            const bool pure = isPure(each->opcode) || each->opcode == Opcode::Special;
            if (pure && reads[each->results[0]] == 0 && !mayDivideByZero(*each)) {
                for (const Operand& operand : each->operands)
                    if (operand.isRegister())
                        --reads[operand.bits];
                continue;
            }
            if (pure && reads[each->results[0]] == 1 && !kept.empty() &&
                kept.back().opcode == Opcode::Move &&
                kept.back().operands[0] == Operand::reg(each->results[0])) {
                each->results = kept.back().results;
                kept.pop_back();
            }
            kept.push_back(std::move(*each));
        }
        std::ranges::reverse(kept);
        block->instructions = std::move(kept);
    }
}

std::pair<Op, int> operationAndWidth(const Instruction& access, const std::vector<int>& reads) {
    constexpr int matrixRowBytes = 16;
    const int elementBytes = bytesOf(access.type);
    switch (access.opcode) {
    case Opcode::Load:
        return {Op::Load, elementBytes * std::max(1, static_cast<int>(access.results.size()))};
    case Opcode::Store:
        return {Op::Store, elementBytes * static_cast<int>(access.operands.size() - 1)};
    case Opcode::LoadMatrix:
        return {Op::Matrix, matrixRowBytes};
    case Opcode::StoreMatrix:
        return {Op::Store, matrixRowBytes};
    case Opcode::Prefetch:
        return {Op::Prefetch, 1};
    case Opcode::AsyncCopy:
        return {Op::Store, access.mode};
    case Opcode::BulkCopy:
    case Opcode::TensorCopy:
        return {bulkOpOf(access.mode), matrixRowBytes};
    case Opcode::ReadOperand:
        return {Op::Load, matrixRowBytes};
    case Opcode::LoadTexel:
        return {Op::Load, elementBytes * static_cast<int>(access.results.size())};
    case Opcode::StoreTexel:
        return {Op::Store,
                elementBytes * static_cast<int>(access.operands.size() - kTexelAddressOperands)};
    default:
        break;
    }
    // The hardware has no reduction that exchanges.
    const auto kind = static_cast<AtomicOp>(access.mode);
    const bool exchanges = kind == AtomicOp::Exchange || kind == AtomicOp::CompareSwap;
    const bool read = std::ranges::any_of(access.results, [&](Reg reg) { return reads[reg] > 0; });
    const int elements =
        static_cast<int>(access.operands.size() - 1) / (kind == AtomicOp::CompareSwap ? 2 : 1);
    return {read || exchanges ? Op::Atomic : Op::Reduce, elementBytes * elements};
}

/// Gives each site an entry per operation and width.
void completeSites(Kernel& kernel) {
    const std::vector<int> reads = countReads(kernel);
    std::vector<Site> sites;
    std::map<std::tuple<std::uint32_t, Op, int>, std::uint32_t> numbers;
    for (Block& block : kernel.blocks) {
        for (Instruction& access : block.instructions) {
            if (!isAccess(access.opcode))
                continue;
            const auto [op, bytes] = operationAndWidth(access, reads);
            if (access.opcode == Opcode::LoadMatrix || access.opcode == Opcode::StoreMatrix) {
                // The slice may drop the values, and with them the number of matrices.
                const std::size_t matrices = access.results.size() + access.operands.size() - 1;
                access.mode = static_cast<std::uint8_t>((access.mode & 1) + 2 * matrices);
            }
            if (access.site == kNoSite)
                continue;
            const auto [entry, added] = numbers.try_emplace({access.site, op, bytes}, sites.size());
            if (added) {
                Site& site = sites.emplace_back(kernel.sites[access.site]);
                site.op = op;
                site.bytes = bytes;
            }
            access.site = entry->second;
        }
    }
    kernel.sites = std::move(sites);
}

void passArguments(const Launch& launch, Kernel& kernel) {
    // The entry may head a loop, so the arguments get a block of their own before it.
    const auto body = static_cast<BlockId>(kernel.blocks.size());
    Block entry{{}, {.kind = Terminator::Kind::Jump, .target = body}};
    for (std::size_t index = 0; index < kernel.parameters.size(); ++index)
        entry.instructions.push_back({.results = {kernel.parameters[index]},
                                      .operands = {launch.arguments.at(index)},
                                      .fromLaunch = 1});
    kernel.blocks.emplace_back();
    std::swap(kernel.blocks.front(), kernel.blocks.back());
    for (Block& block : kernel.blocks)
        redirect(block.terminator, 0, body);
    kernel.blocks.front() = std::move(entry);
}

} // namespace

bool mayDivideByZero(const Instruction& instruction) {
    if (!isIntegerDivision(instruction.opcode, instruction.type))
        return false;
    const Operand& divisor = instruction.operands[1];
    return divisor.isRegister() || extend(instruction.type, divisor.bits) == 0;
}

Kernel specialise(const Launch& launch) {
    Kernel kernel = *launch.kernel;
    passArguments(launch, kernel);
    arrangeBlocks(kernel);
    for (int round = 0; round < kFoldingRounds && Folder(launch, kernel).run(); ++round)
        arrangeBlocks(kernel);
    removeUnreadArithmetic(kernel);
    completeSites(kernel);
    return kernel;
}

} // namespace warpscope::ir
