#include "model/executor/warp_arithmetic.h"

#include "model/executor/lane_arithmetic.h"

namespace warpscope::ir {
namespace {

constexpr int kPatternsPerStep = 512;

/// The divisor that a division, remainder, shift or mask by this amount stands for, or zero.
std::uint64_t divisorOf(const Operation& operation, std::uint64_t amount) {
    amount = extend(operandType(operation, 1), amount);
    if (amount >= std::uint64_t{1} << 31)
        return 0;
    switch (operation.opcode) {
    case Opcode::Div:
    case Opcode::Rem:
        return amount;
    case Opcode::ShiftRight:
        return amount < 31 ? std::uint64_t{1} << amount : 0;
    case Opcode::And:
        return std::has_single_bit(amount + 1) ? amount + 1 : 0;
    default:
        return 0;
    }
}

} // namespace

WarpArithmetic::WarpArithmetic(std::size_t stepCount)
    : allowances_(stepCount, kPatternsPerStep), linears_(stepCount),
      memos_(std::size_t{1} << kMemoBits) {}

WarpValue WarpArithmetic::apply(std::uint32_t step, const Operation& operation, WarpValue a,
                                WarpValue b, WarpValue c) {
    if (operation.opcode == Opcode::Select && a.isUniform())
        return (a.base & 1) != 0 ? b : c;
    if (a.isUniform() && b.isUniform() && c.isUniform())
        return {evaluate(operation, a.base, b.base, c.base)};
    if (b.isUniform() && !isFloat(operation.type) && operation.type != Type::Bool) {
        if (const auto result = divideByConstant(step, operation, a, b.base))
            return *result;
    }
    return remembered(step, operation, a, b, c);
}

/// Row and column of a flat index. Whole multiples of the divisor are split off the base, so that
/// what is left recurs from warp to warp.
std::optional<WarpValue> WarpArithmetic::divideByConstant(std::uint32_t step,
                                                          const Operation& operation,
                                                          const WarpValue& a, std::uint64_t b) {
    const std::uint64_t divisor = divisorOf(operation, b);
    const std::uint64_t base = extend(operation.type, a.base);
    if (divisor == 0 || !fitsType(operation.type, base, *a.pattern) ||
        static_cast<std::int64_t>(base) + a.pattern->lowest < 0)
        return std::nullopt;
    const bool quotient = operation.opcode == Opcode::Div || operation.opcode == Opcode::ShiftRight;
    const std::uint64_t whole = (base + a.pattern->lowest) / divisor;
    const WarpValue rest{base - whole * divisor, a.pattern};
    if (rest.base + a.pattern->highest < divisor)
        return quotient ? WarpValue{whole} : rest;
    const WarpValue result = remembered(step, operation, rest, {b}, {});
    return WarpValue{result.base + (quotient ? whole : 0), result.pattern};
}

WarpValue WarpArithmetic::scale(std::uint32_t step, WarpValue a, std::uint64_t factor) {
    if (a.isUniform() || factor == 1)
        return {a.base * factor, a.pattern};
    return {a.base * factor, remembered(step, {Opcode::Mul}, {0, a.pattern}, {factor}, {}).pattern};
}

WarpValue WarpArithmetic::linear(std::uint32_t step, Type from, std::uint64_t factor, WarpValue a,
                                 WarpValue c) {
    const bool whole = bytesOf(from) == 8;
    const bool wraps = !whole && !fitsType(from, extend(from, a.base), *a.pattern);
    WarpValue result = wraps ? remembered(step, {Opcode::Convert, Type::U64, 0, from}, a, {}, {})
                             : WarpValue{extend(from, a.base), a.pattern};
    if (result.pattern != nullptr)
        result = scale(step, result, factor);
    if (result.pattern == nullptr)
        return kScattered;
    result.base += c.base;
    if (result.isUniform())
        result.pattern = c.pattern;
    else if (!c.isUniform())
        result.pattern =
            remembered(step, {Opcode::Add}, {0, result.pattern}, {0, c.pattern}, {}).pattern;

    if (!wraps) {
        const TypeBits bits = kTypeBits[static_cast<int>(from)];
        const std::uint64_t least = whole ? 0 : -a.pattern->lowest;
        const std::uint64_t span = whole ? bits.mask : bits.mask - a.pattern->highest - least;
        linears_[step] = {a.pattern, c.pattern, result.pattern, bits, factor, least, span};
    }
    return result;
}

WarpValue WarpArithmetic::remembered(std::uint32_t step, const Operation& operation, WarpValue a,
                                     WarpValue b, WarpValue c) {
    if (allowances_[step] <= 0)
        return kScattered;
    const auto key = [](const WarpValue& value) {
        return value.base + std::bit_cast<std::uintptr_t>(value.pattern);
    };
    const std::uint64_t hash =
        (key(a) + 1021 * key(b) + 65599 * key(c) + (std::uint64_t{step} << 32)) *
        0x9E3779B97F4A7C15;
    Memo& memo = memos_[hash >> (64 - kMemoBits)];
    if (memo.step != step || memo.opcode != operation.opcode || memo.a != a || memo.b != b ||
        memo.c != c)
        memo = {step, operation.opcode, a, b, c, workOut(step, operation, a, b, c)};
    return memo.result;
}

WarpValue WarpArithmetic::workOut(std::uint32_t step, const Operation& operation,
                                  const WarpValue& a, const WarpValue& b, const WarpValue& c) {
    noteSlowOperations(1);
    return intern(step, evaluateLanes(operation, a.lanes(), b.lanes(), c.lanes()));
}

} // namespace warpscope::ir
