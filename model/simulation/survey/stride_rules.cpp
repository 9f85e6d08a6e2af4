// Sums, and products with a fixed factor, keep a value's strides. A comparison holds until its two
// sides meet, and a quotient until the remainder overflows, so those confine the axes. Whatever has
// no rule pins the axes along which its operands move, which is always right and merely slower.

#include "model/simulation/survey/stride_rules.h"

#include <algorithm>

namespace warpscope {
namespace {

using ir::Opcode;
using ir::Type;

/// 64-bit values are followed only this far from zero, so that no difference overflows.
constexpr std::int64_t kWidest = (std::int64_t{1} << 62) - 1;

std::int64_t asSigned(std::uint64_t bits) {
    return static_cast<std::int64_t>(bits);
}

Strides scaled(Strides strides, std::uint64_t factor, const Strides& added = {}) {
    for (int axis = 0; axis < kMaxAxes; ++axis)
        strides[axis] = strides[axis] * factor + added[axis];
    return strides;
}

int innermostAxisOf(const Strides& strides) {
    int axis = kMaxAxes - 1;
    while (axis >= 0 && strides[axis] == 0)
        --axis;
    return axis;
}

class StrideRules {
public:
    StrideRules(const ir::CodeStep& step, const ir::Warp& warp,
                const std::array<Strides, 3>& operands, Repeats& repeats)
        : step_(step), type_(step.operation.type), warp_(warp), operands_(operands),
          repeats_(repeats) {}

    Strides apply() {
        if (step_.kind == ir::CodeStep::Kind::Linear) {
            const Type from = step_.operation.from;
            return scaled(bytesOf(from) == 8 ? operands_[0] : numberOf(0, from).strides,
                          step_.factor, operands_[2]);
        }
        if (step_.kind == ir::CodeStep::Kind::Compare)
            return compare();
        if (isFloat(type_) || type_ == Type::Bool)
            return pinAll();
        switch (step_.operation.opcode) {
        case Opcode::Negate:
        case Opcode::Not:
            return scaled(operands_[0], kUnlimited);
        case Opcode::Mul:
        case Opcode::MulHigh:
            return multiply();
        case Opcode::Div:
        case Opcode::Rem:
            return divide();
        case Opcode::ShiftLeft:
        case Opcode::ShiftRight:
            return shift();
        case Opcode::And:
        case Opcode::Or:
        case Opcode::Xor:
            return combineBits();
        case Opcode::Min:
        case Opcode::Max:
            return chooseExtreme();
        case Opcode::Select:
            repeats_.pin(operands_[0]);
            return choose(warp_.truthOf(step_.operands[0]), operands_[1], operands_[2]);
        default:
            return pinAll();
        }
    }

private:
    /// An operand as whole numbers that wrap in no repeat.
    struct Number {
        ir::Lanes lanes{};
        Strides strides{};
    };

    struct Quotient {
        Strides whole{};
        Strides rest{};
    };

    Strides pinAll() {
        for (const Strides& strides : operands_)
            repeats_.pin(strides);
        return {};
    }

    ir::Lanes lanesOf(int operand, Type type) const {
        ir::Lanes lanes = warp_.lanesOf(step_.operands[operand]);
        for (std::uint64_t& bits : lanes)
            bits = extend(type, bits);
        return lanes;
    }

    /// Its value, if that is the same in all lanes and repeats.
    std::optional<std::uint64_t> fixedValueOf(int operand, Type type) {
        repeats_.pin(operands_[operand]);
        const ir::Lanes lanes = lanesOf(operand, type);
        const std::uint64_t first = lanes[std::countr_zero(warp_.active)];
        bool same = true;
        forEachLane(warp_.active, [&](int lane) { same &= lanes[lane] == first; });
        return same ? std::optional(first) : std::nullopt;
    }

    void confineBetween(const Number& number, std::int64_t least, std::int64_t most) {
        std::int64_t lowest = most;
        std::int64_t highest = least;
        forEachLane(warp_.active, [&](int lane) {
            lowest = std::min(lowest, asSigned(number.lanes[lane]));
            highest = std::max(highest, asSigned(number.lanes[lane]));
        });
        if (lowest < least || highest > most)
            pinAll();
        else
            repeats_.confine(number.strides, lowest - least, most - highest);
    }

    Number numberOf(int operand, Type type) {
        Number number{lanesOf(operand, type), repeats_.effective(operands_[operand])};
        const std::uint64_t mask = ir::kTypeBits[static_cast<int>(type)].mask;
        for (std::uint64_t& stride : number.strides)
            stride = ((stride & mask) ^ (mask / 2 + 1)) - (mask / 2 + 1);
        const std::int64_t most =
            bytesOf(type) == 8 ? kWidest : asSigned(isSigned(type) ? mask / 2 : mask);
        if (moves(number.strides) || bytesOf(type) == 8)
            confineBetween(number, isSigned(type) ? -most - 1 : 0, most);
        return number;
    }

    /// Keeps each lane on its side of `a - b < threshold`, and returns the lanes where that holds.
    LaneMask keepSides(const Number& a, const Number& b, std::int64_t threshold) {
        std::uint64_t fall = kUnlimited;
        std::uint64_t rise = kUnlimited;
        LaneMask below = 0;
        forEachLane(warp_.active, [&](int lane) {
            const std::uint64_t past = a.lanes[lane] - b.lanes[lane] - threshold;
            if (asSigned(past) < 0) {
                below |= LaneMask{1} << lane;
                rise = std::min(rise, ~past);
            } else {
                fall = std::min(fall, past);
            }
        });
        repeats_.confine(repeats_.effective(scaled(b.strides, kUnlimited, a.strides)), fall, rise);
        return below;
    }

    /// Even after wrapping, as an odd number that moves in twos never meets zero.
    bool canNeverBeEqual() const {
        const std::uint64_t mask = ir::kTypeBits[static_cast<int>(type_)].mask;
        std::uint64_t strideBits = 0;
        for (const std::uint64_t stride : scaled(operands_[1], kUnlimited, operands_[0]))
            strideBits |= stride;
        const std::uint64_t fixedBits = (strideBits - 1) & ~strideBits & mask;
        const ir::Lanes a = lanesOf(0, type_);
        const ir::Lanes b = lanesOf(1, type_);
        bool never = true;
        forEachLane(warp_.active,
                    [&](int lane) { never &= ((a[lane] ^ b[lane]) & fixedBits) != 0; });
        return never;
    }

    /// Whether the operand is the least or the greatest value of its type in every repeat.
    bool isExtreme(int operand, bool greatest) {
        const auto [mask, sign] = ir::kTypeBits[static_cast<int>(type_)];
        return !moves(operands_[operand]) &&
               fixedValueOf(operand, type_) == extend(type_, greatest ? sign + mask : sign);
    }

    Strides compare() {
        const Opcode opcode = step_.operation.opcode;
        const bool equality = opcode == Opcode::Equal || opcode == Opcode::NotEqual;
        const bool strict = opcode == Opcode::Less || opcode == Opcode::GreaterEqual;
        if (equality ? canNeverBeEqual() : isExtreme(0, strict) || isExtreme(1, !strict))
            return {};
        const Number a = numberOf(0, type_);
        const Number b = numberOf(1, type_);
        if (equality || strict)
            keepSides(a, b, 0);
        if (!strict)
            keepSides(a, b, 1);
        return {};
    }

    Strides choose(LaneMask takeFirst, const Strides& first, const Strides& second) {
        if ((takeFirst & warp_.active) == 0)
            return second;
        if ((~takeFirst & warp_.active) != 0)
            repeats_.pin(scaled(second, kUnlimited, first));
        return first;
    }

    Strides chooseExtreme() {
        const Number a = numberOf(0, type_);
        const Number b = numberOf(1, type_);
        const LaneMask less = keepSides(a, b, 0);
        return choose(step_.operation.opcode == Opcode::Min ? less : ~less, a.strides, b.strides);
    }

    /// Of a division that rounds down. A stride that the divisor divides moves only the quotient,
    /// and any other only the remainder.
    Quotient quotientOf(const Number& number, std::int64_t divisor) {
        Quotient quotient;
        for (int axis = 0; axis < kMaxAxes; ++axis) {
            if (const std::int64_t stride = asSigned(number.strides[axis]); stride % divisor == 0)
                quotient.whole[axis] = stride / divisor;
            else
                quotient.rest[axis] = stride;
        }
        if (moves(quotient.rest)) {
            Number rest{{}, quotient.rest};
            forEachLane(warp_.active, [&](int lane) {
                const std::int64_t remainder = asSigned(number.lanes[lane]) % divisor;
                rest.lanes[lane] = remainder < 0 ? remainder + divisor : remainder;
            });
            confineBetween(rest, 0, divisor - 1);
        }
        return quotient;
    }

    /// Of two operands that move, the one that is followed is the one that moves in a deeper loop.
    int followedOperand() const {
        return innermostAxisOf(operands_[1]) > innermostAxisOf(operands_[0]) ? 1 : 0;
    }

    Strides multiply() {
        const int followed = followedOperand();
        const std::optional<std::uint64_t> factor = fixedValueOf(1 - followed, type_);
        if (factor && step_.operation.opcode == Opcode::Mul)
            return scaled(operands_[followed], *factor);
        if (!factor || bytesOf(type_) != 4)
            return pinAll();
        // The upper half of a product is how compilers divide by a constant.
        Number product = numberOf(followed, type_);
        confineBetween(product, 0, std::numeric_limits<std::int32_t>::max());
        for (std::uint64_t& bits : product.lanes)
            bits *= *factor;
        product.strides = scaled(product.strides, *factor);
        return quotientOf(product, std::int64_t{1} << 32).whole;
    }

    Strides divide() {
        const std::optional<std::uint64_t> divisor = fixedValueOf(1, type_);
        if (!divisor || asSigned(*divisor) <= 0)
            return pinAll();
        const Number number = numberOf(0, type_);
        confineBetween(number, 0, kWidest);
        const Quotient quotient = quotientOf(number, asSigned(*divisor));
        return step_.operation.opcode == Opcode::Div ? quotient.whole : quotient.rest;
    }

    Strides shift() {
        const std::optional<std::uint64_t> count = fixedValueOf(1, Type::U32);
        if (!count || *count >= static_cast<std::uint64_t>(std::min(8 * bytesOf(type_), 62)))
            return pinAll();
        if (step_.operation.opcode == Opcode::ShiftLeft)
            return scaled(operands_[0], std::uint64_t{1} << *count);
        return quotientOf(numberOf(0, type_), std::int64_t{1} << *count).whole;
    }

    /// Compilers join a row and a column with an or. It is a sum while the operand `low` stays
    /// below every bit that the other can have.
    bool joinsFields(int low) {
        const std::uint64_t mask = ir::kTypeBits[static_cast<int>(type_)].mask;
        std::uint64_t highBits = mask / 4 + 1;
        std::uint64_t lowBits = 0;
        for (int axis = 0; axis < kMaxAxes; ++axis) {
            highBits |= operands_[1 - low][axis];
            lowBits |= std::min(operands_[low][axis] & mask, (0 - operands_[low][axis]) & mask);
        }
        const ir::Lanes highs = lanesOf(1 - low, type_);
        const ir::Lanes lows = lanesOf(low, type_);
        forEachLane(warp_.active, [&](int lane) {
            highBits |= highs[lane];
            lowBits |= lows[lane];
        });
        const std::uint64_t unit = highBits & (0 - highBits);
        if (lowBits >= unit)
            return false;
        confineBetween(numberOf(low, type_), 0, asSigned(unit - 1));
        return true;
    }

    /// Above some bit the fixed operand is all zeros or all ones, so there the other is kept or
    /// lost whole. Below it, the other must stand still, or be kept or lost whole too.
    Strides combineBits() {
        const Opcode opcode = step_.operation.opcode;
        if (opcode != Opcode::And && (joinsFields(0) || joinsFields(1)))
            return scaled(operands_[0], 1, operands_[1]);
        const int followed = followedOperand();
        repeats_.pin(operands_[1 - followed]);
        const std::uint64_t mask = ir::kTypeBits[static_cast<int>(type_)].mask;
        const ir::Lanes fixed = lanesOf(1 - followed, type_);
        const bool inverted =
            opcode == Opcode::And && (fixed[std::countr_zero(warp_.active)] & mask) > mask / 2;
        std::uint64_t inAny = 0;
        std::uint64_t inAll = mask;
        forEachLane(warp_.active, [&](int lane) {
            const std::uint64_t bits = (inverted ? ~fixed[lane] : fixed[lane]) & mask;
            inAny |= bits;
            inAll &= bits;
        });
        if (inAny > std::min<std::uint64_t>(mask / 2, kWidest))
            return pinAll();
        const std::uint64_t unit = std::bit_ceil(inAny + 1);
        const Number number = numberOf(followed, type_);
        const Quotient parts = quotientOf(number, asSigned(unit));
        // A field in the middle is the remainder, rounded down to a multiple of its lowest bit.
        if (const std::uint64_t lowest = inAny & (0 - inAny);
            opcode == Opcode::And && !inverted && lowest > 1 && inAll == unit - lowest)
            return scaled(quotientOf({number.lanes, parts.rest}, asSigned(lowest)).whole, lowest);
        if (opcode != Opcode::And || inAll != unit - 1)
            repeats_.pin(parts.rest);
        return opcode == Opcode::And && !inverted ? parts.rest : scaled(parts.whole, unit);
    }

    const ir::CodeStep& step_;
    Type type_;
    const ir::Warp& warp_;
    const std::array<Strides, 3>& operands_;
    Repeats& repeats_;
};

} // namespace

Strides stridesOfResult(const ir::CodeStep& step, const ir::Warp& warp,
                        const std::array<Strides, 3>& operands, Repeats& repeats) {
    if (std::ranges::none_of(operands, moves))
        return {};
    return StrideRules(step, warp, operands, repeats).apply();
}

} // namespace warpscope
