#pragma once

// Pure instructions on values that follow patterns. Nothing here changes a result: what it cannot
// do quickly it calls scattered, and the caller works lane by lane.

#include "model/program/evaluate.h"
#include "model/program/warp_value.h"

namespace warpscope::ir {

/// Whether every lane is still base + offset after extension to the type, with the base extended
/// too.
inline bool fitsType(Type type, std::uint64_t extendedBase, const Pattern& pattern) {
    if (bytesOf(type) == 8) // Far from both the signed and the unsigned wrap.
        return extendedBase < std::uint64_t{1} << 62 &&
               static_cast<std::int64_t>(extendedBase) + pattern.lowest >= 0;
    const std::uint64_t lowest = extendedBase + pattern.lowest;
    const std::uint64_t highest = extendedBase + pattern.highest;
    return extend(type, lowest) == lowest && extend(type, highest) == highest;
}

/// One per thread and launch. `step` numbers the instruction, and no operand may be scattered.
class WarpArithmetic {
public:
    explicit WarpArithmetic(std::size_t stepCount);

    WarpValue add(std::uint32_t step, const Operation& operation, const WarpValue& a,
                  const WarpValue& b) {
        const std::uint64_t base =
            operation.opcode == Opcode::Add ? a.base + b.base : a.base - b.base;
        if (b.isUniform())
            return {base, a.pattern};
        if (a.isUniform() && operation.opcode == Opcode::Add)
            return {base, b.pattern};
        return {base,
                remembered(step, {operation.opcode}, {0, a.pattern}, {0, b.pattern}, {}).pattern};
    }

    WarpValue multiply(std::uint32_t step, const Operation& operation, const WarpValue& a,
                       const WarpValue& b) {
        if (!a.isUniform() && !b.isUniform())
            return remembered(step, operation, a, b, {});
        const WarpValue& factor = b.isUniform() ? b : a;
        const WarpValue& other = b.isUniform() ? a : b;
        if (other.isUniform())
            return {a.base * b.base};
        return {a.base * b.base,
                remembered(step, {Opcode::Mul}, {0, other.pattern}, factor, {}).pattern};
    }

    WarpValue widen(std::uint32_t step, const Operation& operation, const WarpValue& a) {
        const std::uint64_t base = extend(operation.from, a.base);
        if (a.isUniform() || fitsType(operation.from, base, *a.pattern))
            return {base, a.pattern};
        return remembered(step, operation, a, {}, {});
    }

    WarpValue compare(std::uint32_t step, const Operation& operation, const WarpValue& a,
                      const WarpValue& b);
    WarpValue apply(std::uint32_t step, const Operation& operation, const WarpValue& a,
                    const WarpValue& b, const WarpValue& c);
    WarpValue intern(std::uint32_t step, const Lanes& lanes) {
        return patterns_.intern(lanes, allowances_[step]);
    }

    /// Operations that were worked out lane by lane, which take much longer than the others.
    std::uint64_t slowOperations = 0;

private:
    struct Memo {
        std::uint32_t step = ~std::uint32_t{0};
        Opcode opcode = Opcode::Move;
        WarpValue a, b, c, result;
    };
    static constexpr int kMemoBits = 11;

    WarpValue remembered(std::uint32_t step, const Operation& operation, const WarpValue& a,
                         const WarpValue& b, const WarpValue& c) {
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

    WarpValue workOut(std::uint32_t step, const Operation& operation, const WarpValue& a,
                      const WarpValue& b, const WarpValue& c);
    std::optional<WarpValue> divideByConstant(std::uint32_t step, const Operation& operation,
                                              const WarpValue& a, std::uint64_t b);

    PatternTable patterns_;
    std::vector<int> allowances_;
    std::vector<Memo> memos_;
};

} // namespace warpscope::ir
