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

    WarpValue add(std::uint32_t step, WarpValue a, WarpValue b) {
        const std::uint64_t base = a.base + b.base;
        if (a.isUniform() || b.isUniform())
            return {base, b.isUniform() ? a.pattern : b.pattern};
        return {base, combined(step, Opcode::Add, a.pattern, b.pattern)};
    }

    WarpValue subtract(std::uint32_t step, WarpValue a, WarpValue b) {
        return {a.base - b.base,
                b.isUniform() ? a.pattern : combined(step, Opcode::Sub, a.pattern, b.pattern)};
    }

    WarpValue scale(std::uint32_t step, WarpValue a, std::uint64_t factor) {
        if (a.isUniform())
            return {a.base * factor};
        const LastScaling& last = scalings_[step];
        return {a.base * factor, last.pattern == a.pattern && last.factor == factor
                                     ? last.result
                                     : scaled(step, a.pattern, factor)};
    }

    WarpValue multiply(std::uint32_t step, const Operation& operation, WarpValue a, WarpValue b) {
        if (a.isUniform() || b.isUniform())
            return b.isUniform() ? scale(step, a, b.base) : scale(step, b, a.base);
        return remembered(step, operation, a, b, {});
    }

    WarpValue widen(std::uint32_t step, Type from, WarpValue a) {
        const std::uint64_t base = extend(from, a.base);
        if (a.isUniform() || bytesOf(from) == 8 || fitsType(from, base, *a.pattern))
            return {base, a.pattern};
        return remembered(step, {Opcode::Convert, Type::U64, 0, from}, a, {}, {});
    }

    WarpValue compare(std::uint32_t step, const Operation& operation, WarpValue a, WarpValue b);
    WarpValue apply(std::uint32_t step, const Operation& operation, WarpValue a, WarpValue b,
                    WarpValue c);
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
    struct LastScaling {
        const Pattern* pattern = nullptr;
        std::uint64_t factor = 0;
        const Pattern* result = nullptr;
    };
    static constexpr int kMemoBits = 11;

    WarpValue remembered(std::uint32_t step, const Operation& operation, WarpValue a, WarpValue b,
                         WarpValue c);
    WarpValue workOut(std::uint32_t step, const Operation& operation, const WarpValue& a,
                      const WarpValue& b, const WarpValue& c);
    const Pattern* combined(std::uint32_t step, Opcode opcode, const Pattern* a, const Pattern* b);
    const Pattern* scaled(std::uint32_t step, const Pattern* pattern, std::uint64_t factor);
    std::optional<WarpValue> divideByConstant(std::uint32_t step, const Operation& operation,
                                              const WarpValue& a, std::uint64_t b);

    PatternTable patterns_;
    std::vector<int> allowances_;
    std::vector<LastScaling> scalings_; ///< Per step.
    std::vector<Memo> memos_;
};

} // namespace warpscope::ir
