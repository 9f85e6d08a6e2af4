// The layout of the control bits is from Jia et al., "Dissecting the NVIDIA Volta GPU Architecture
// via Microbenchmarking" (2018).

#include "model/sass/timed_ops.h"

#include "model/ir/passes/timing/instruction_costs.h"
#include "model/sass/syntax/target.h"
#include "model/tokens/words.h"

#include <algorithm>

namespace warpscope::sass {
namespace {

using ir::Pipe;
using ir::TimedOp;
using source::isOneOf;

Pipe pipeOf(std::string_view opcode) {
    if (isOneOf(opcode, {"FFMA", "FADD", "FMUL", "FFMA2", "FADD2", "FMUL2"}))
        return Pipe::Float;
    if (isOneOf(opcode, {"IMAD", "IDP", "HFMA2", "HADD2", "HMUL2", "VIADD"}))
        return Pipe::Multiply;
    if (isOneOf(opcode, {"DFMA", "DADD", "DMUL", "DSETP"}))
        return Pipe::Double;
    if (isOneOf(opcode, {"MUFU", "F2I", "I2F", "F2F", "FRND", "POPC", "FLO", "BREV", "FCHK"}))
        return Pipe::Special;
    if (opcode.ends_with("MMA"))
        return Pipe::Tensor;
    const bool needsNone =
        opcode.starts_with('U') ||
        isOneOf(opcode, {"NOP", "S2R", "S2UR", "R2UR", "BSSY", "BSYNC", "BREAK", "YIELD",
                         "WARPSYNC", "WARPGROUP", "DEPBAR", "EXIT", "LDCU", "FENCE", "MEMBAR"});
    return needsNone ? Pipe::None : Pipe::Integer;
}

TimedOp::Kind kindOf(const Instruction& instruction) {
    using enum TimedOp::Kind;
    const std::string_view opcode = instruction.opcode();
    if (isOneOf(opcode, {"BRA", "BRX", "BRXU", "CALL", "RET"}))
        return Branch;
    if (opcode == "LDGSTS" || opcode.starts_with("UBLK") ||
        isOneOf(opcode, {"UTMALDG", "UTMASTG", "UTMAREDG"}))
        return Copy;
    if (opcode == "LDGDEPBAR" || opcode == "UTMACMDFLUSH")
        return CommitCopies;
    if (isOneOf(opcode, {"SHFL", "MATCH", "REDUX", "MOVM"}))
        return Exchange;
    if (isOneOf(opcode, {"LD",  "LDG", "LDS",  "LDL",  "LDC",   "LDSM",  "ST",  "STG",
                         "STS", "STL", "STSM", "ATOM", "ATOMG", "ATOMS", "RED", "REDG",
                         "TEX", "TLD", "TLD4", "SULD", "SUST",  "SURED", "CCTL"}))
        return Access;
    if (isOneOf(opcode, {"BAR", "SYNCS", "ARRIVES"}) || opcode.starts_with("UCGABAR"))
        return Barrier;
    if (opcode.ends_with("GMMA"))
        return Product;
    if (opcode == "WARPGROUP" && instruction.has("DEPBAR"))
        return AwaitProducts;
    return opcode == "MEMBAR" && !instruction.has("CTA") ? Fence : Compute;
}

TimedOp::Constant constantOf(const Instruction& instruction) {
    const auto operand =
        std::ranges::find(instruction.operands, Operand::Kind::Constant, &Operand::kind);
    if (operand == instruction.operands.end())
        return TimedOp::Constant::None;
    return std::ranges::count(operand->parts, Operand::Kind::Register, &Operand::kind) > 0
               ? TimedOp::Constant::Indexed
               : TimedOp::Constant::Fixed;
}

TimedOp decoded(const Instruction& instruction) {
    const std::uint64_t bits = instruction.encoding[1] >> 41;
    const auto scoreboardAt = [&](int shift) {
        const auto board = static_cast<std::uint8_t>(bits >> shift & 7);
        return board == 7 ? ir::kNoScoreboard : board;
    };
    TimedOp op{.kind = kindOf(instruction),
               .stallCycles = static_cast<std::uint8_t>(std::max<std::uint64_t>(bits & 15, 1)),
               .sets = scoreboardAt(5),
               .guards = scoreboardAt(8),
               .onFloats = instruction.has("F32") || instruction.has("F64"),
               .constant = constantOf(instruction),
               .awaits = static_cast<std::uint32_t>(bits >> 11 & 63)};
    if (op.kind == TimedOp::Kind::Compute || op.kind == TimedOp::Kind::Product)
        op.pipe = pipeOf(instruction.opcode());
    if (instruction.operands.size() > 1 && instruction.has("LE"))
        op.amount = static_cast<std::uint32_t>(instruction.operands[1].number);
    return op;
}

/// DEPBAR.LE SB0, 1 waits until at most one instruction still holds that scoreboard. Where the
/// scoreboard counts groups of copies, that matters. Elsewhere results come close together.
void resolveCountedWaits(const Function& function, std::vector<TimedOp>& ops) {
    std::uint32_t countCopies = 0;
    for (const TimedOp& op : ops) {
        for (const std::uint8_t board : {op.sets, op.guards}) {
            if (op.kind == TimedOp::Kind::CommitCopies && board != ir::kNoScoreboard)
                countCopies |= 1U << board;
        }
    }
    for (std::size_t at = 0; at < ops.size(); ++at) {
        const Instruction& instruction = function.instructions[at];
        if (instruction.opcode() != "DEPBAR" || instruction.operands.empty() ||
            !instruction.operands[0].name.starts_with("SB"))
            continue;
        const std::uint32_t board = 1U << (instruction.operands[0].name.back() & 7);
        if ((countCopies & board) != 0)
            ops[at].kind = TimedOp::Kind::AwaitCopies;
        else
            ops[at].awaits |= board;
    }
}

} // namespace

std::vector<TimedOp> timedOpsOf(const Function& function, const LiftedKernel& kernel,
                                const Guide& guide) {
    const auto isEncoded = [](const Instruction& each) { return each.encoding.size() == 2; };
    if (function.capability < kFirstVolta || !std::ranges::all_of(function.instructions, isEncoded))
        return {};
    std::vector<TimedOp> ops;
    for (const Instruction& instruction : function.instructions) {
        TimedOp& op = ops.emplace_back(decoded(instruction));
        op.id = static_cast<std::uint32_t>(ops.size() - 1);
        op.line = guide.placeOf(instruction).line;
    }
    for (const Effect& effect : kernel.effects) {
        if (effect.step.flops != 0)
            ops[effect.step.timedOp].amount = ir::tensorWorkOf(effect.step);
    }
    resolveCountedWaits(function, ops);
    return ops;
}

} // namespace warpscope::sass
