#include "model/launch/assume/uses/algebra.h"

#include "model/ir/evaluate.h"
#include "model/ir/passes/specialise.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>

namespace warpscope::assume {
namespace {

/// Real indices stay far below these. What passes them is a hash or the like.
bool isTame(const Polynomial& value) {
    constexpr std::size_t kMostTerms = 40;
    constexpr std::size_t kHighestDegree = 8;
    constexpr double kLargestFactor = 4e18;
    return value.terms().size() <= kMostTerms &&
           std::ranges::all_of(value.terms(), [](const Term& term) {
               return term.atoms.size() <= kHighestDegree && std::abs(term.factor) < kLargestFactor;
           });
}

} // namespace

Guards unionOf(const Guards& a, const Guards& b) {
    Guards all;
    std::ranges::set_union(a, b, std::back_inserter(all));
    return all;
}

Guards commonTo(const Guards& a, const Guards& b) {
    Guards common;
    std::ranges::set_intersection(a, b, std::back_inserter(common));
    return common;
}

AtomId Algebra::freshAtom(Atom atom) {
    uses.atoms.push_back(std::move(atom));
    return static_cast<AtomId>(uses.atoms.size() - 1);
}

AtomId Algebra::atom(Atom::Kind kind, std::size_t index, const Polynomial& a, const Polynomial& b,
                     Sources moreSources) {
    const auto [entry, added] = numbers.try_emplace({kind, index, a, b});
    if (added)
        entry->second =
            freshAtom({kind, index, a, b, uses.sourcesOf(a) | uses.sourcesOf(b) | moreSources});
    return entry->second;
}

Polynomial Algebra::made(Atom::Kind kind, const Polynomial& a, const Polynomial& b) {
    return Polynomial::of(atom(kind, 0, a, b));
}

Polynomial Algebra::literal(const ir::Operand& operand, ir::Type type) {
    if (operand.kind == ir::Operand::Kind::Pointer) {
        const auto array = static_cast<ir::ArrayId>(ir::arrayOf(operand.bits));
        return Polynomial::of(atom(Atom::Kind::Array, array)) +
               static_cast<double>(static_cast<std::int64_t>(operand.bits - ir::pointerTo(array)));
    }
    // An unsigned index steps back by adding a large number.
    const ir::Type read = type == ir::Type::U32 ? ir::Type::I32 : type;
    const Polynomial value = Polynomial::number(
        ir::isFloat(type)
            ? ir::floatValue(type, operand.bits)
            : static_cast<double>(static_cast<std::int64_t>(ir::extend(read, operand.bits))));
    return isTame(value) ? value : made(Atom::Kind::Other, {});
}

Polynomial Algebra::special(ir::SpecialRegister which) {
    using enum ir::SpecialRegister;
    if (which == Lane || which == Warp)
        return made(which == Lane ? Atom::Kind::Remainder : Atom::Kind::Quotient, special(ThreadX),
                    Polynomial::number(kWarpLanes));
    const int number = static_cast<int>(which);
    if (which > GridDimZ)
        return Polynomial::of(atom(Atom::Kind::Other, number));
    // The four triples of special registers are in the order of their kinds, and of their bits.
    return Polynomial::of(atom(static_cast<Atom::Kind>(number / 3), number % 3, {}, {},
                               which <= BlockZ ? 1U << number : 0));
}

Polynomial Algebra::quotient(const Polynomial& a, const Polynomial& b) {
    const double divisor = b.asNumber().value_or(0);
    if (divisor != 0 && a.asNumber())
        return Polynomial::number(std::trunc(*a.asNumber() / divisor));
    if (divisor != 0 && std::ranges::all_of(a.terms(), [&](const Term& term) {
            return std::fmod(term.factor, divisor) == 0;
        })) {
        std::vector<Term> terms = a.terms();
        for (Term& term : terms)
            term.factor /= divisor;
        return Polynomial(std::move(terms));
    }
    return made(Atom::Kind::Quotient, a, b);
}

Polynomial Algebra::masked(const Polynomial& a, const Polynomial& mask) {
    if (!mask.asNumber())
        return mask.factorOf({}) == -1 ? made(Atom::Kind::Remainder, a, mask + 1)
                                       : made(Atom::Kind::Other, a, mask);
    const auto bits = static_cast<std::uint64_t>(static_cast<std::int64_t>(*mask.asNumber()));
    if (bits == 0)
        return {};
    const std::uint64_t lowest = bits & (~bits + 1);
    const auto unit = static_cast<double>(lowest);
    const Polynomial shifted = quotient(a, Polynomial::number(unit));
    if (bits + lowest == 0)
        return shifted * unit;
    if (!std::has_single_bit(bits + lowest))
        return made(Atom::Kind::Other, a, mask);
    return made(Atom::Kind::Remainder, shifted, Polynomial::number(*mask.asNumber() / unit + 1)) *
           unit;
}

Polynomial Algebra::powerOfTwo(const Polynomial& exponent) {
    constexpr double kLargestShift = 60;
    return exponent.asNumber()
               ? Polynomial::number(std::exp2(std::clamp(*exponent.asNumber(), 0.0, kLargestShift)))
               : made(Atom::Kind::PowerOfTwo, exponent);
}

Polynomial Algebra::condition(Atom::Kind kind, const Polynomial& value) {
    using enum Atom::Kind;
    if (const std::optional<double> number = value.asNumber())
        return Polynomial::number(
            (kind == Negative ? *number < 0 : (*number == 0) == (kind == Zero)) ? 1 : 0);
    const AtomId holds = atom(kind, 0, value);
    const AtomId fails = kind == Negative ? atom(Negative, 0, value * -1 + -1)
                                          : atom(kind == Zero ? NotZero : Zero, 0, value);
    implications[holds] = {Guards{fails}, Guards{holds}};
    uses.comparisons.push_back(holds);
    return Polynomial::of(holds);
}

Polynomial Algebra::comparison(const ir::Instruction& instruction, const Polynomial& difference) {
    using enum ir::Opcode;
    const ir::Opcode opcode = instruction.opcode;
    if (opcode == Equal || opcode == NotEqual) {
        // A Bool that is compared with zero keeps what it implies.
        if (const auto truth = difference.asAtom(); truth && implications.contains(*truth))
            return opcode == NotEqual ? difference : logic(Not, difference, {});
        return condition(opcode == Equal ? Atom::Kind::Zero : Atom::Kind::NotZero, difference);
    }
    const bool orEqual = (opcode == LessEqual || opcode == GreaterEqual);
    return condition(Atom::Kind::Negative,
                     difference * (opcode == Less || opcode == LessEqual ? 1 : -1) +
                         (orEqual && !ir::isFloat(instruction.type) ? -1 : 0));
}

Polynomial Algebra::logic(ir::Opcode opcode, const Polynomial& a, const Polynomial& b) {
    const bool negates =
        opcode == ir::Opcode::Not || (opcode == ir::Opcode::Xor && b.asNumber() == 1);
    const AtomId id = atom(Atom::Kind::Other, static_cast<std::size_t>(opcode), a, b);
    std::array<Guards, 2> implied;
    if (negates)
        implied = {impliedBy(a, true), impliedBy(a, false)};
    else if (const bool truth = opcode == ir::Opcode::And; opcode != ir::Opcode::Xor)
        implied[truth ? 1 : 0] = unionOf(impliedBy(a, truth), impliedBy(b, truth));
    implications[id] = std::move(implied);
    return Polynomial::of(id);
}

Guards Algebra::impliedBy(const Polynomial& value, bool truth) {
    if (value.asNumber())
        return {};
    const std::optional<AtomId> id = value.asAtom();
    const AtomId known =
        id && implications.contains(*id) ? *id : *condition(Atom::Kind::NotZero, value).asAtom();
    return implications[known][truth ? 1 : 0];
}

Polynomial Algebra::oneOf(std::span<const Option> options) {
    Polynomial value = options[0].first;
    for (const auto& [other, guards] : options)
        if (other != options[0].first)
            value = Polynomial::of(freshAtom({Atom::Kind::Either, 0, value, other,
                                              uses.sourcesOf(value) | uses.sourcesOf(other)}));
    const auto isBool = [&](const Option& option) {
        const std::optional<AtomId> id = option.first.asAtom();
        return id ? implications.contains(*id)
                  : option.first.asNumber() == 0 || option.first.asNumber() == 1;
    };
    if (value == options[0].first || !std::ranges::all_of(options, isBool))
        return value;
    // This is how && and || arrive: a truth implies what all the ways to it have in common.
    std::array<Guards, 2> implied;
    for (const bool truth : {false, true}) {
        std::optional<Guards> common;
        for (const auto& [option, guards] : options) {
            if (option.asNumber() == (truth ? 0 : 1))
                continue;
            const Guards own = unionOf(guards, impliedBy(option, truth));
            common = common ? commonTo(*common, own) : own;
        }
        implied[truth ? 1 : 0] = common.value_or(Guards{});
    }
    implications[*value.asAtom()] = std::move(implied);
    return value;
}

Polynomial Algebra::arithmetic(const ir::Instruction& instruction, std::span<const Polynomial> in) {
    using enum ir::Opcode;
    const ir::Opcode opcode = instruction.opcode;
    const Polynomial& a = in[0];
    const Polynomial& b = in[1];
    if (instruction.type == ir::Type::Bool && opcode >= And && opcode <= Not)
        return logic(opcode, a, b);
    if (opcode >= Equal && opcode <= GreaterEqual)
        return comparison(instruction, a - b);
    switch (opcode) {
    case Move:
        return a;
    case Convert:
        if (instruction.type == ir::Type::Bool)
            return isTrue(a);
        return instruction.from == ir::Type::U32 && a.asNumber().value_or(0) < 0 ? a + 0x1p32 : a;
    case Add:
    case Or: // Compilers add in this way where no bits overlap.
        return a + b;
    case Sub:
        return a - b;
    case Mul:
        return a * b;
    case MulAdd:
        return a * b + in[2];
    case MulHigh: // Compilers divide by a constant in this way.
        return quotient(a * b, Polynomial::number(std::exp2(8 * ir::bytesOf(instruction.type))));
    case Negate:
        return a * -1;
    case Not:
        return a * -1 + -1;
    case Div:
        return quotient(a, b);
    case Rem:
        return made(Atom::Kind::Remainder, a, b);
    case Min:
        return made(Atom::Kind::Least, a, b);
    case Max:
        return made(Atom::Kind::Greatest, a, b);
    case Abs:
        return made(Atom::Kind::Greatest, a, a * -1);
    case And:
        return a.asNumber() ? masked(b, a) : masked(a, b);
    case ShiftLeft:
        return a * powerOfTwo(b);
    case ShiftRight:
        return quotient(a, powerOfTwo(b));
    case Select:
        return oneOf(std::array{Option{b, impliedBy(a, true)}, Option{in[2], impliedBy(a, false)}});
    default:
        break;
    }
    const auto function = static_cast<ir::MathFunction>(instruction.mode);
    const bool rounds =
        opcode == Math && function >= ir::MathFunction::Floor && function <= ir::MathFunction::Rint;
    return rounds ? a : Polynomial::of(atom(Atom::Kind::Other, static_cast<int>(opcode), a, b));
}

Polynomial Algebra::result(const ir::Instruction& instruction, std::span<const Polynomial> in) {
    const Polynomial value = arithmetic(instruction, in);
    return isTame(value) ? value : made(Atom::Kind::Other, in[0], in[1]);
}

} // namespace warpscope::assume
