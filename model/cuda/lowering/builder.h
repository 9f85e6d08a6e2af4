#pragma once

#include "model/ir/evaluate.h"

#include <optional>

namespace warpscope::source {

using ir::Operand;
using RegionId = std::uint32_t;

/// A part of the source that runs under conditions: a branch's arms or a loop's body.
struct Region {
    RegionId parent = 0;
    std::vector<Operand> conditions;
    bool opaque = false; ///< No compiler would unroll it, whatever its conditions.
};

/// The result of an operation on constants, if it has one. A pointer stays a pointer.
std::optional<Operand> fold(const ir::Operation& operation, std::span<const Operand> operands);

/// Appends instructions to a kernel, folding constants on the way. The first block is a prologue
/// that stays open for values that are needed everywhere.
class Builder {
public:
    Builder();

    ir::Reg newRegister() { return newRegister(region); }
    ir::Reg newRegister(RegionId declaredIn);
    Operand compute(const ir::Operation& operation, std::vector<Operand> operands);
    Operand binary(ir::Opcode opcode, ir::Type type, Operand a, Operand b);
    Operand convert(ir::Type to, ir::Type from, Operand value);
    /// A new register with the value, which later assignments to a variable leave alone.
    Operand snapshot(ir::Type type, Operand value);
    void assign(ir::Reg target, ir::Type type, Operand value);
    Operand special(ir::SpecialRegister which);
    void emit(ir::Instruction instruction);
    /// Gives the instruction one result, and emits it.
    Operand emitValue(ir::Instruction instruction);

    ir::BlockId newBlock();
    void jump(ir::BlockId target);
    void branch(Operand condition, ir::BlockId yes, ir::BlockId no);
    void exit(ir::Terminator::Kind kind);
    /// Whether a block only computes cheap values, so that it can run unconditionally.
    bool isHarmless(ir::BlockId id) const;
    /// Moves a block's instructions to the end of the current one.
    void absorb(ir::BlockId id);

    /// Starts a region inside the current one, and returns the current one.
    RegionId openRegion(std::vector<Operand> conditions = {}, bool opaque = false);

    ir::Kernel kernel;
    ir::BlockId block = 0;
    RegionId region = 0;
    SourceRange place; ///< Given to what is emitted.
    std::size_t instructionCount = 0;

    std::vector<Region> regions{1};
    std::vector<RegionId> registerRegions;
    /// The assignments made in another region than their register's.
    std::vector<std::pair<ir::Reg, RegionId>> guardedAssignments;

private:
    std::array<std::optional<Operand>, static_cast<int>(ir::SpecialRegister::Clock) + 1> specials;
};

/// Drops unreachable blocks and joins those that always follow each other.
void tidyBlocks(ir::Kernel& kernel);
/// Drops the sites that no instruction has.
void tidySites(ir::Kernel& kernel);

} // namespace warpscope::source
