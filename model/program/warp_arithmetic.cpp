#include "model/program/warp_arithmetic.h"

#include "model/program/lane_arithmetic.h"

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
    : allowances_(stepCount, kPatternsPerStep), scalings_(stepCount),
      memos_(std::size_t{1} << kMemoBits) {}

WarpValue WarpArithmetic::compare(std::uint32_t step, const Operation& operation, WarpValue a,
                                  WarpValue b) {
    const std::uint64_t left = extend(operation.type, a.base);
    const std::uint64_t right = extend(operation.type, b.base);
    if (fitsType(operation.type, left, *a.pattern) && fitsType(operation.type, right, *b.pattern)) {
        const auto difference = static_cast<std::int64_t>(left - right);
        // Lane 0 speaks for all when the two ranges move together or lie apart.
        if (a.pattern == b.pattern || difference + a.pattern->highest < b.pattern->lowest ||
            difference + a.pattern->lowest > b.pattern->highest) {
            // For Equal to GreaterEqual: a bit each for less, equal and greater.
            constexpr std::array<std::uint64_t, 6> truths{0b010, 0b101, 0b001, 0b011, 0b100, 0b110};
            const int order = difference < 0 ? 0 : difference == 0 ? 1 : 2;
            return {truths[static_cast<int>(operation.opcode) - static_cast<int>(Opcode::Equal)] >>
                        order &
                    1};
        }
    }
    return apply(step, operation, a, b, {});
}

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

const Pattern* WarpArithmetic::combined(std::uint32_t step, Opcode opcode, const Pattern* a,
                                        const Pattern* b) {
    return remembered(step, {opcode}, {0, a}, {0, b}, {}).pattern;
}

const Pattern* WarpArithmetic::scaled(std::uint32_t step, const Pattern* pattern,
                                      std::uint64_t factor) {
    scalings_[step] = {pattern, factor,
                       remembered(step, {Opcode::Mul}, {0, pattern}, {factor}, {}).pattern};
    return scalings_[step].result;
}

WarpValue WarpArithmetic::remembered(std::uint32_t step, const Operation& operation, WarpValue a,
                                     WarpValue b, WarpValue c) {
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
    if (allowances_[step] <= 0)
        return kScattered;
    ++slowOperations;
    return intern(step, evaluateLanes(operation, a.lanes(), b.lanes(), c.lanes()));
}

} // namespace warpscope::ir
