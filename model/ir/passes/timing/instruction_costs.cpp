// The counts are those of the fast paths in the machine code of CUDA 13 for sm_90, roughly.

#include "model/ir/passes/timing/instruction_costs.h"

#include "model/ir/passes/timing/unrolled_code.h"

#include <bit>

namespace warpscope::ir {

std::uint32_t tensorWorkOf(const Instruction& product) {
    // By NVIDIA's data sheets, a product of doubles takes 16 times as long as one of halves.
    constexpr std::uint32_t kSlownessOfDoubles = 16;
    return product.from == Type::F64 ? product.flops * kSlownessOfDoubles
                                     : product.flops * bytesOf(product.from) / 2;
}

namespace timing {
namespace {

/// How many instructions go to each pipe.
struct Recipe {
    int floats = 0; ///< To the pipe of the operation's own type.
    int integers = 0;
    int specials = 0;
    int products = 0;
    int others = 0;       ///< They only take a turn at the scheduler.
    bool guarded = false; ///< It branches around a slow path for rare values.
};

constexpr Recipe guarded(int floats, int integers, int specials, int products = 0) {
    return {floats, integers, specials, products, 2, true};
}

Recipe recipeOfDoubleMath(MathFunction function) {
    using enum MathFunction;
    if (function == Sqrt || function == Rsqrt)
        return guarded(function == Sqrt ? 8 : 5, 2, 1, 3);
    if (function >= Exp && function <= Expm1)
        return {.floats = 16, .integers = 4, .products = 4, .others = 22};
    return function == Pow ? guarded(80, 30, 1, 20) : Recipe{28, 10, 1, 6, 20};
}

Recipe recipeOfFastMath(MathFunction function) {
    using enum MathFunction;
    switch (function) {
    case Sin:
    case Cos:
        return {1, 0, 1};
    case Tanh:
        return {0, 0, 1};
    case Tan:
        return {4, 1, 3};
    case Pow:
        return {5, 2, 2};
    case Exp:
    case Exp10:
    case Log:
    case Log10:
        return {3, 1, 1};
    default:
        return {2, 1, 1};
    }
}

Recipe recipeOfMath(const Operation& operation) {
    using enum MathFunction;
    const auto function = static_cast<MathFunction>(operation.mode & ~kApproximate);
    if (function == CopySign)
        return {0, 1};
    if (function >= Floor && function <= Rint)
        return {function == Round ? 2 : 0, 0, 1};
    if (operation.type == Type::F64)
        return recipeOfDoubleMath(function);
    if ((operation.mode & kApproximate) != 0 || function == Rsqrt || function == Exp2)
        return recipeOfFastMath(function);
    switch (function) {
    case Sqrt:
        return guarded(4, 2, 1);
    case Exp:
    case Exp10:
        return {6, 0, 1, 1};
    case Sin:
    case Cos:
    case Tan:
        return guarded(12, 8, 1, 2);
    case Cbrt:
    case Tanh:
    case Atan:
        return {9, 5, 2};
    case Erf:
        return {9, 11, 1, 4};
    case Erfc:
    case Atan2:
        return {32, 8, 3};
    case Pow:
        return guarded(42, 26, 4);
    default:
        return {15, 9};
    }
}

Recipe recipeOfDivision(const Node& division) {
    const Type type = division.operation.type;
    const bool remains = division.is(Opcode::Rem);
    const Term& divisor = division.inputs[1];
    if (isFloat(type)) {
        // A power of two has no bit in its fraction, and the compiler multiplies instead.
        const int fractionBits = type == Type::F64 ? 52 : 23;
        if (remains)
            return guarded(16, 16, 3);
        if (divisor.isConstant() && std::countr_zero(divisor.offset) >= fractionBits)
            return {1};
        if ((division.operation.mode & kApproximate) != 0)
            return {3, 1, 1};
        return type == Type::F64 ? guarded(8, 3, 1, 3) : guarded(5, 1, 1);
    }
    const int words = bytesOf(type) == 8 ? 2 : 1;
    // The upper half of a product takes the multiplier twice as long.
    if (!divisor.isConstant())
        return {.integers = words * (isSigned(type) ? 7 : 4), .products = words * words * 4};
    if (std::has_single_bit(divisor.offset))
        return {.integers = words * (isSigned(type) ? 3 : 1)};
    return {.integers = words * 2, .products = words * words * 2 + (remains ? 1 : 0)};
}

Recipe recipeOfConversion(Type to, Type from) {
    if (!isFloat(to) && !isFloat(from))
        return {.integers = bytesOf(to) < 4 || from == Type::Bool ? 1 : 0};
    const bool withDoubles = to == Type::F64 || from == Type::F64;
    const bool onIntegerPipe = isFloat(to) && !withDoubles && bytesOf(from) <= 4;
    return onIntegerPipe ? Recipe{.integers = 1} : Recipe{.specials = 1};
}

Recipe recipeOf(const Node& node) {
    const Operation& operation = node.operation;
    const int words = bytesOf(operation.type) == 8 ? 2 : 1;
    const bool onFloats = isFloat(operation.type);
    switch (operation.opcode) {
    case Opcode::Negate:
    case Opcode::Abs: // Of a float, both are flags of the instruction that uses it.
        return {.integers = onFloats ? 0 : words};
    case Opcode::Not:
        return {.integers = operation.type == Type::Bool ? 0 : words};
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Mul:
    case Opcode::MulAdd:
        return onFloats ? Recipe{1} : Recipe{.products = 1};
    case Opcode::MulHigh:
        return {.products = words * words * 2};
    case Opcode::Div:
    case Opcode::Rem:
        return recipeOfDivision(node);
    case Opcode::Convert:
        return recipeOfConversion(operation.type, operation.from);
    case Opcode::PopCount:
    case Opcode::LeadingZeros:
    case Opcode::ReverseBits:
        return {.specials = words};
    case Opcode::Math:
        return recipeOfMath(operation);
    case Opcode::Special:
    case Opcode::WarpSync:
        return {.others = 1};
    default:
        return operation.type == Type::F64 && operation.opcode != Opcode::Select
                   ? Recipe{1}
                   : Recipe{.integers = words};
    }
}

/// The pipes take turns, so that no run of instructions queues for one of them.
std::vector<TimedOp> opsOf(const Recipe& recipe, Type type) {
    const Pipe ofFloats = type == Type::F64   ? Pipe::Double
                          : type == Type::F32 ? Pipe::Float
                                              : Pipe::Multiply;
    std::array<std::pair<Pipe, int>, 5> left{{{Pipe::Special, recipe.specials},
                                              {Pipe::Integer, recipe.integers},
                                              {Pipe::None, recipe.others},
                                              {Pipe::Multiply, recipe.products},
                                              {ofFloats, recipe.floats}}};
    std::vector<TimedOp> ops;
    for (std::size_t before = 1; before != ops.size();) {
        before = ops.size();
        for (auto& [pipe, count] : left) {
            if (count-- > 0)
                ops.push_back({.pipe = pipe});
        }
    }
    if (recipe.guarded)
        ops.push_back({.kind = TimedOp::Kind::Branch, .stallCycles = kBranchTestCycles});
    return ops;
}

TimedOp opOfUnknown(const Instruction& unknown) {
    using enum TimedOp::Kind;
    const auto kind = static_cast<Unmodelled>(unknown.mode);
    switch (kind) {
    case Unmodelled::Value:
        return {.pipe = Pipe::Float};
    case Unmodelled::Product:
    case Unmodelled::WarpgroupProduct:
        return {.kind = kind == Unmodelled::Product ? Compute : Product,
                .pipe = Pipe::Tensor,
                .amount = tensorWorkOf(unknown)};
    case Unmodelled::CommitCopies:
        return {CommitCopies};
    default:
        return {.kind = kind == Unmodelled::AwaitCopies ? AwaitCopies : AwaitProducts,
                .amount = static_cast<std::uint32_t>(unknown.operands[0].bits)};
    }
}

TimedOp opOfAccess(const Node& access) {
    using enum TimedOp::Kind;
    const Opcode opcode = access.operation.opcode;
    // Such a constant goes to a uniform register, without a turn at L1.
    if (access.uniform && !access.isFree())
        return {.constant = TimedOp::Constant::Indexed};
    const bool copies = opcode == Opcode::AsyncCopy || opcode == Opcode::BulkCopy ||
                        opcode == Opcode::TensorCopy ||
                        (opcode == Opcode::Load && access.inputs.size() > 2);
    return {.kind = copies            ? Copy
                    : access.isFree() ? Merged
                                      : Access,
            .onFloats = isFloat(access.operation.type),
            .amount = static_cast<std::uint32_t>(access.words)};
}

} // namespace

std::vector<TimedOp> usualOpsOf(const Node& node) {
    switch (node.kind) {
    case Node::Kind::Given:
        return opsOf({.others = node.target.array != kNone ? 1 : 0}, Type::U64);
    case Node::Kind::Reciprocal:
        return opsOf({.integers = 3, .specials = 3, .products = 4}, Type::U32);
    case Node::Kind::Access:
        return {opOfAccess(node)};
    case Node::Kind::Pure:
    case Node::Kind::Effect:
        break;
    default:
        return {};
    }
    switch (node.operation.opcode) {
    case Opcode::Unknown:
        return {opOfUnknown(*node.instruction)};
    case Opcode::Barrier:
        return {{TimedOp::Kind::Barrier}};
    case Opcode::Shuffle:
    case Opcode::Match:
    case Opcode::WarpReduce:
        return {{TimedOp::Kind::Exchange}};
    default:
        return opsOf(recipeOf(node), node.operation.type);
    }
}

} // namespace timing
} // namespace warpscope::ir
