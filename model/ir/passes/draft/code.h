#pragma once

// A kernel while it is being optimised: the IR, with what the passes know of each instruction.
// PTX is lowered to it, and the built-in front end's IR is lifted to it.

#include "model/base/control.h"
#include "model/ir/passes/draft/state_space.h"
#include "model/ir/passes/specialise.h"

#include <string_view>

namespace warpscope::passes {

/// Of a kernel with its calls inlined, in IR instructions before any clean-up.
inline constexpr std::size_t kMaxLoweredSteps = 1'000'000;

/// The unsigned integer type of 1, 2, 4 or 8 bytes.
ir::Type unsignedOf(int bytes);

/// The PTX instruction that a step was lowered from.
struct PtxStatement {
    std::string_view mnemonic;
    SourceRange range;
};

/// The array or the kernel parameter that an address was computed from.
struct Origin {
    enum class Kind : std::uint8_t { None, Array, Parameter, Several };

    Kind kind = Kind::None;
    std::uint32_t index = 0;
    bool restricted = false; ///< A `__restrict__` parameter: no other pointer reaches its data.

    auto operator<=>(const Origin&) const = default;
};

struct Step : ir::Instruction {
    enum class Role : std::uint8_t {
        Plain,
        Adjustable,  ///< An access that the assembler may merge, narrow or drop.
        Silent,      ///< An access that makes no request.
        ToGeneric,   ///< A Move that is cvta.
        FromGeneric, ///< A Move that is cvta.to.
        IsInSpace,   ///< A Move that is isspacep.
        Subroutine,  ///< Arithmetic for which the assembler calls a slow path.
        Fence,       ///< An Unknown without results, which no access may cross.
    };

    Role role = Role::Plain;
    StateSpace space = StateSpace::Generic;
    std::int64_t offset = 0;    ///< Added to the address.
    bool narrowAddress = false; ///< Its address is in a 32-bit register.
    bool extendsResult = false; ///< It loads into a register wider than its type.
    CacheOp cacheOp = CacheOp::Default;
    Origin origin;
    PtxStatement statement;

    bool isAccess() const { return ir::isAccess(opcode); }
    bool isCopy() const { return opcode == ir::Opcode::Move && role == Role::Plain; }
    /// Of a load or a store.
    std::size_t elementCount() const {
        return opcode == ir::Opcode::Load ? results.size() : operands.size() - 1;
    }
};

struct CodeBlock {
    std::vector<Step> steps;
    ir::Terminator terminator;
    bool staysRolled = false; ///< It has .pragma "nounroll".
    bool countedLoop = false; ///< It is a whole loop, with a fixed count.
};

struct Code {
    std::vector<CodeBlock> blocks{1}; ///< The first is the entry.
    std::uint32_t registerCount = 0;
    std::vector<ir::Reg> parameters;
    std::vector<ir::PointerParameter> pointers;
};

/// Appends steps to a block, and folds those whose operands are constants.
class Emitter {
public:
    explicit Emitter(Code& code) : code(code) {}

    ir::Reg newRegister() { return code.registerCount++; }
    ir::BlockId newBlock();
    /// Throws InputError past kMaxLoweredSteps.
    void countStep();
    /// A step with the current range and statement, which is not yet emitted.
    Step draft(ir::Opcode opcode, ir::Type type, std::vector<ir::Operand> operands) const;
    void emit(Step step);
    /// Emits the step with new registers for its results.
    std::vector<ir::Operand> emit(Step step, std::size_t resultCount);

    ir::Operand op(ir::Opcode opcode, ir::Type type, std::vector<ir::Operand> operands);
    template <typename Mode>
    ir::Operand op(ir::Opcode opcode, Mode mode, ir::Type type, std::vector<ir::Operand> operands) {
        Step step = draft(opcode, type, std::move(operands));
        step.mode = static_cast<std::uint8_t>(mode);
        return folded(std::move(step));
    }
    ir::Operand convert(ir::Type to, ir::Type from, ir::Operand value,
                        ir::Rounding rounding = ir::Rounding::TowardZero);
    ir::Operand special(ir::SpecialRegister which);
    /// The first part takes the lowest bits.
    ir::Operand pack(std::span<const ir::Operand> parts, int partBytes);
    std::vector<ir::Operand> unpack(ir::Operand whole, std::size_t parts, int partBytes);
    ir::Operand lowestLaneOf(ir::Operand mask);
    ir::Operand highestLaneOf(ir::Operand mask);
    void assign(ir::Reg target, ir::Operand value, ir::Type type = ir::Type::U64);

    void finish(ir::Terminator::Kind kind, ir::Operand condition = {}, ir::BlockId target = 0,
                ir::BlockId otherwise = 0);
    void jump(ir::BlockId target) { finish(ir::Terminator::Kind::Jump, {}, target); }
    void branch(ir::Operand condition, ir::BlockId target, ir::BlockId otherwise);
    /// Emits `body` for the lanes where the condition holds, and goes on after it.
    void when(ir::Operand condition, const std::function<void()>& body);

    Code& code;
    ir::BlockId block = 0;
    SourceRange range;
    PtxStatement statement;

private:
    ir::Operand folded(Step step);

    std::size_t emitted = 0;
};

inline ir::Operand literal(std::int64_t value) {
    return ir::Operand::constant(static_cast<std::uint64_t>(value));
}

/// Replaces every step by what `rewrite` emits for it. The old steps live until the end.
void rewriteSteps(Code& code, const std::function<void(Emitter&, const Step&)>& rewrite);

} // namespace warpscope::passes
