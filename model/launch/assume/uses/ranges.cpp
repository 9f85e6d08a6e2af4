#include "model/launch/assume/uses/ranges.h"

#include <algorithm>
#include <cmath>

namespace warpscope::assume {
namespace {

Range exactly(double value) {
    return {value, value};
}

Range productOf(Range a, Range b) {
    const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
    const auto [low, high] = std::minmax(
        {times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
    return {low, high};
}

Range quotientOf(Range a, Range b) {
    if (b.low <= 0 || !a.isBounded())
        return {};
    return {std::trunc(a.low / (a.low < 0 ? b.low : b.high)),
            std::trunc(a.high / (a.high < 0 ? b.high : b.low))};
}

Range remainderOf(Range a, Range b) {
    if (b.low <= 0)
        return {};
    if (a.low == a.high && b.low == b.high && a.isBounded())
        return exactly(std::fmod(a.low, b.low));
    return a.low >= 0 && a.high < b.low ? a : Range{0, b.high - 1};
}

/// The multiple of `limit`'s varying terms that `value` has, or zero.
double multipleIn(const Polynomial& value, const Polynomial& limit) {
    double multiple = 0;
    for (const Term& term : limit.terms()) {
        if (term.atoms.empty())
            continue;
        const double ratio = value.factorOf(term.atoms) / term.factor;
        if (ratio != 0 && (multiple == 0 || std::abs(ratio) < std::abs(multiple)))
            multiple = ratio;
    }
    return multiple;
}

} // namespace

std::uint64_t& sideOf(Dim3& shape, std::size_t axis) {
    return axis == 0 ? shape.x : axis == 1 ? shape.y : shape.z;
}

std::uint64_t sideOf(const Dim3& shape, std::size_t axis) {
    return axis == 0 ? shape.x : axis == 1 ? shape.y : shape.z;
}

Ranges::Ranges(const KernelUses& uses, const Choice& choice, std::optional<Dim3> onlyBlock)
    : uses(uses), choice(choice), onlyBlock(onlyBlock) {}

Range Ranges::of(AtomId atom) {
    // An atom that is met again while it is computed stays unbounded.
    const auto [entry, added] = known.try_emplace(atom);
    if (added && depth < kDeepestAtom) {
        ++depth;
        const Range range = compute(atom);
        entry->second = range.low <= range.high ? range : Range{};
        --depth;
    }
    return entry->second;
}

Range Ranges::compute(AtomId id) {
    using enum Atom::Kind;
    const Atom& atom = uses.atoms[id];
    const auto side = [&](const Dim3& shape) {
        return static_cast<double>(sideOf(shape, atom.index));
    };
    switch (atom.kind) {
    case Thread:
        return {0, onlyBlock ? 0 : side(choice.block) - 1};
    case Block:
        return onlyBlock ? exactly(side(*onlyBlock)) : Range{0, side(choice.grid) - 1};
    case BlockSize:
        return exactly(side(choice.block));
    case GridSize:
        return exactly(side(choice.grid));
    case Scalar:
        return exactly(choice.scalars[atom.index]);
    case Array:
        return exactly(0);
    case Turn:
        return {0, onlyBlock ? 0 : std::max(turnsOf(atom.index) - 1, 0.0)};
    case Loaded: {
        const auto largest = choice.largestLoaded.find(id);
        return {0, largest == choice.largestLoaded.end() ? 0 : largest->second};
    }
    case Carried: {
        const std::optional<AtomId> next = atom.b.asAtom();
        const bool halves =
            next && uses.atoms[*next].kind == Quotient && uses.atoms[*next].a.asAtom() == id;
        return onlyBlock ? of(atom.a) : Range{0, halves ? of(atom.a).high : kUnbounded};
    }
    case Other:
        return {};
    default:
        break;
    }
    if (atom.isCondition())
        return {0, 1};
    const Range a = of(atom.a);
    const Range b = of(atom.b);
    switch (atom.kind) {
    case Quotient:
        return quotientOf(a, b);
    case Remainder:
        return remainderOf(a, b);
    case Least:
        return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Greatest:
        return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case PowerOfTwo:
        return {std::exp2(a.low), std::exp2(a.high)};
    default:
        return {std::min(a.low, b.low), std::max(a.high, b.high)};
    }
}

Range Ranges::of(const Polynomial& value) {
    Range sum = exactly(0);
    for (const Term& term : value.terms()) {
        Range product = exactly(term.factor);
        for (const AtomId atom : term.atoms)
            product = productOf(product, of(atom));
        sum = {sum.low + product.low, sum.high + product.high};
    }
    return sum.low <= sum.high ? sum : Range{};
}

Polynomial Ranges::varyingPart(const Polynomial& value) {
    std::vector<Term> terms;
    for (const Term& term : value.terms()) {
        Term& kept = terms.emplace_back(Term{{}, term.factor});
        for (const AtomId atom : term.atoms) {
            const Range range = uses.atoms[atom].sources == 0 ? of(atom) : Range{};
            if (range.low == range.high && range.isBounded())
                kept.factor *= range.low;
            else
                kept.atoms.push_back(atom);
        }
    }
    return Polynomial(std::move(terms));
}

std::optional<Range> Ranges::of(const Polynomial& value, const Guards& guards) {
    // If d is never positive, then value is at most the largest value - k·d, for any k > 0.
    Polynomial upper = varyingPart(value);
    Range range = of(upper);
    for (auto id = guards.rbegin(); id != guards.rend(); ++id) {
        const Atom& guard = uses.atoms[*id];
        const bool equal = guard.kind == Atom::Kind::Zero;
        if (guard.kind == Atom::Kind::NotZero)
            continue;
        const Polynomial neverPositive = varyingPart(guard.a) + (equal ? 0 : 1);
        if ((guard.sources & kFromMemory) == 0 && of(neverPositive).low > 0)
            return std::nullopt;
        const double multiple = multipleIn(upper, neverPositive);
        if (multiple == 0 || (multiple < 0 && !equal))
            continue;
        Polynomial tighter = upper - neverPositive * multiple;
        if (const double high = of(tighter).high; high < range.high) {
            range.high = high;
            upper = std::move(tighter);
        }
    }
    return range;
}

double Ranges::turnsOf(std::size_t loop) {
    double turns = kUnbounded;
    for (const AtomId id : uses.loops[loop].continuesIf) {
        const Atom& test = uses.atoms[id];
        const Polynomial difference = varyingPart(test.a);
        for (const Term& term : difference.terms()) {
            if (term.atoms.size() != 1 || uses.atoms[term.atoms[0]].kind != Atom::Kind::Turn ||
                uses.atoms[term.atoms[0]].index != loop)
                continue;
            const Range start = of(difference - Polynomial({term}));
            if (term.factor > 0 || test.kind == Atom::Kind::NotZero)
                turns = std::min(
                    turns, std::ceil((term.factor > 0 ? start.low : start.high) / -term.factor));
        }
    }
    return std::max(turns, 0.0) + (uses.loops[loop].testsLast ? 1 : 0);
}

std::optional<double> nextLargerFactor(const Polynomial& varying, double factor) {
    std::optional<double> next;
    for (const Term& term : varying.terms())
        if (!term.atoms.empty() && term.factor > factor)
            next = std::min(term.factor, next.value_or(term.factor));
    return next;
}

} // namespace warpscope::assume
