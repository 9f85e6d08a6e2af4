#pragma once

// Pure instructions on values that follow patterns. Nothing here changes a result: what it cannot
// do quickly it calls scattered, and the caller works lane by lane.

#include "model/executor/warp_value.h"
#include "model/ir/evaluate.h"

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

/// For Equal to GreaterEqual: a bit for less, for equal and for greater, from the lowest up.
inline unsigned truthsOf(Opcode comparison) {
    constexpr unsigned kOctalDigits = 0643152;
    return kOctalDigits >> 3 * (static_cast<int>(comparison) - static_cast<int>(Opcode::Equal)) & 7;
}

/// An integer comparison of two numbers, such as a loop's, with all else worked out beforehand.
class UniformComparison {
public:
    UniformComparison() = default;
    explicit UniformComparison(const Operation& operation)
        : unusedBits_(static_cast<std::uint8_t>(64 - 8 * bytesOf(operation.type))),
          flags_(static_cast<std::uint8_t>(truthsOf(operation.opcode) |
                                           (isSigned(operation.type) ? kSigned : 0))) {}

    std::uint64_t operator()(std::uint64_t a, std::uint64_t b) const {
        // With its sign bit flipped, a signed number orders as an unsigned one does.
        const std::uint64_t sign = std::uint64_t{flags_ / kSigned} << 63;
        const std::uint64_t left = a << unusedBits_ ^ sign;
        const std::uint64_t right = b << unusedBits_ ^ sign;
        return flags_ >> ((left >= right ? 1 : 0) + (left > right ? 1 : 0)) & 1U;
    }

private:
    static constexpr unsigned kSigned = 8;

    std::uint8_t unusedBits_ = 0;
    std::uint8_t flags_ = 0; ///< The truths, and kSigned.
};

/// An integer comparison. It is scattered unless lane 0 speaks for all, because the two ranges move
/// together or lie apart.
[[gnu::always_inline]] inline WarpValue compareRanges(const Operation& operation,
                                                      const WarpValue& a, const WarpValue& b) {
    const std::uint64_t left = extend(operation.type, a.base);
    const std::uint64_t right = extend(operation.type, b.base);
    const auto difference = static_cast<std::int64_t>(left - right);
    if (!(fitsType(operation.type, left, *a.pattern) &&
          fitsType(operation.type, right, *b.pattern) &&
          (a.pattern == b.pattern || difference + a.pattern->highest < b.pattern->lowest ||
           difference + a.pattern->lowest > b.pattern->highest)))
        return kScattered;
    const int order = (difference >= 0 ? 1 : 0) + (difference > 0 ? 1 : 0);
    return {truthsOf(operation.opcode) >> order & 1U};
}

/// One per thread and launch. `step` numbers the instruction, and no operand may be scattered.
class WarpArithmetic {
public:
    explicit WarpArithmetic(std::size_t stepCount);

    /// extend(from, a) * factor + c, where the type and the factor are the step's own.
    WarpValue linear(std::uint32_t step, Type from, std::uint64_t factor, WarpValue a, WarpValue c);

    /// The same, if the step's last patterns recur and no lane wraps. Otherwise it is scattered.
    WarpValue linearAsBefore(std::uint32_t step, const WarpValue& a, const WarpValue& c) const {
        const LastLinear& last = linears_[step];
        const std::uint64_t biased = (a.base & last.bits.mask) ^ last.bits.sign;
        if (a.pattern != last.a || c.pattern != last.c || biased - last.least > last.span)
            return kScattered;
        return {(biased - last.bits.sign) * last.factor + c.base, last.result};
    }

    WarpValue multiply(std::uint32_t step, const Operation& operation, WarpValue a, WarpValue b) {
        if (a.isUniform() || b.isUniform())
            return b.isUniform() ? scale(step, a, b.base) : scale(step, b, a.base);
        return remembered(step, operation, a, b, {});
    }

    WarpValue apply(std::uint32_t step, const Operation& operation, WarpValue a, WarpValue b,
                    WarpValue c);
    WarpValue intern(std::uint32_t step, const Lanes& lanes) {
        return patterns_.intern(lanes, allowances_[step]);
    }

    /// An operation worked out lane by lane takes much longer than the others.
    void noteSlowOperations(std::uint64_t count) { extraSteps += 24 * count; }
    /// What the running warp has cost beyond its instructions.
    std::uint64_t extraSteps = 0;

private:
    struct Memo {
        std::uint32_t step = ~std::uint32_t{0};
        Opcode opcode = Opcode::Move;
        WarpValue a, b, c, result;
    };
    struct LastLinear {
        const Pattern* a = nullptr;
        const Pattern* c = nullptr;
        const Pattern* result = nullptr;
        TypeBits bits;
        std::uint64_t factor = 0;
        /// The bases, counted from the type's lowest value, for which no lane wraps.
        std::uint64_t least = 0;
        std::uint64_t span = 0;
    };
    static constexpr int kMemoBits = 11;

    WarpValue remembered(std::uint32_t step, const Operation& operation, WarpValue a, WarpValue b,
                         WarpValue c);
    WarpValue workOut(std::uint32_t step, const Operation& operation, const WarpValue& a,
                      const WarpValue& b, const WarpValue& c);
    WarpValue scale(std::uint32_t step, WarpValue a, std::uint64_t factor);
    std::optional<WarpValue> divideByConstant(std::uint32_t step, const Operation& operation,
                                              const WarpValue& a, std::uint64_t b);

    PatternTable patterns_;
    std::vector<int> allowances_;
    std::vector<LastLinear> linears_; ///< Per step.
    std::vector<Memo> memos_;
};

} // namespace warpscope::ir
