#include "model/launch/assume/uses/roles.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <set>

namespace warpscope::assume {
namespace {

/// Whether the value grows with its index: with the block's, or else the loop's, or else any.
bool rises(const KernelUses& uses, const Polynomial& value) {
    for (const Sources wanted : {kFromBlock, kFromLoop, kFromThread | kFromMemory})
        for (const Term& term : value.terms())
            if ((uses.sourcesOf(term) & wanted) != 0)
                return term.factor > 0;
    return false;
}

class RoleFinder {
public:
    RoleFinder(const KernelUses& uses, const std::vector<bool>& namedAsStep)
        : uses(uses), namedAsStep(namedAsStep), roles(namedAsStep.size()) {}

    std::vector<Roles> find() {
        for (const Polynomial& difference : upperLimitsIn(uses))
            findWindowSteps(difference, true);
        for (const Access& access : uses.accesses)
            findWindowSteps(access.offset, false);
        for (const Polynomial& difference : upperLimitsIn(uses))
            if ((uses.sourcesOf(difference) & kFromLoop) == 0 ||
                (uses.sourcesOf(difference) & kFromBlock) != 0)
                markLimits(difference, [](Roles& each) { each.boundsIndex = true; });
        for (const Access& access : uses.accesses) {
            visitIndex(access.offset);
            visitLoopsOf(access.offset);
            visitRowsOf(access);
        }
        for (const AtomId id : uses.used)
            visitAtom(uses.atoms[id]);
        for (std::size_t loop = 0; loop < uses.loops.size(); ++loop)
            visitLoop(loop);
        return std::move(roles);
    }

private:
    using Mark = std::function<void(Roles&)>;

    /// Marks the scalars with which the term grows, or for a `sign` of -1 those with which it
    /// falls. It looks into atoms that are the same throughout the launch.
    void markScalars(const Term& term, double sign, const Mark& mark, int depth = 0) {
        constexpr int kDeepest = 4;
        for (const AtomId id : term.atoms) {
            const Atom& atom = uses.atoms[id];
            if (atom.kind == Atom::Kind::Scalar && term.factor * sign > 0)
                mark(roles[atom.index]);
            if (atom.sources != 0 || depth == kDeepest || atom.kind == Atom::Kind::PowerOfTwo)
                continue;
            for (const Term& inner : atom.a.terms())
                markScalars(inner, term.factor * sign > 0 ? 1 : -1, mark, depth + 1);
            if (atom.kind >= Atom::Kind::Least && atom.kind <= Atom::Kind::Either)
                for (const Term& inner : atom.b.terms())
                    markScalars(inner, term.factor * sign > 0 ? 1 : -1, mark, depth + 1);
        }
    }

    void markSteadyTerms(const Polynomial& value, double sign, const Mark& mark) {
        for (const Term& term : value.terms())
            if (uses.sourcesOf(term) == 0)
                markScalars(term, sign, mark);
    }

    void markLimits(const Polynomial& difference, const Mark& mark) {
        markSteadyTerms(difference, -1, mark);
        // min(start + chunk, n) as a limit.
        for (const Term& term : difference.terms())
            for (const AtomId id : term.atoms)
                if (const Atom& atom = uses.atoms[id];
                    term.factor < 0 && atom.kind == Atom::Kind::Least) {
                    markSteadyTerms(atom.a, 1, mark);
                    markSteadyTerms(atom.b, 1, mark);
                }
    }

    void visitIndex(const Polynomial& index) {
        for (const Term& term : index.terms()) {
            if (uses.sourcesOf(term) != 0)
                markScalars(term, term.factor, [](Roles& each) { each.scalesIndex = true; });
            markScalars(term, -1, [](Roles& each) { each.subtracted = true; });
        }
    }

    void visitRowsOf(const Access& access) {
        const std::vector<Term>& terms = access.offset.terms();
        const auto indices = std::ranges::count_if(
            terms, [&](const Term& term) { return uses.sourcesOf(term) != 0; });
        for (const Term& term : terms) {
            for (const AtomId id : term.atoms) {
                if (uses.atoms[id].kind != Atom::Kind::Scalar)
                    continue;
                Roles& own = roles[uses.atoms[id].index];
                const auto scaled = std::ranges::count_if(terms, [&](const Term& other) {
                    return uses.sourcesOf(other) != 0 && other.has(id);
                });
                own.startsRow = own.startsRow || (scaled > 0 && scaled < indices);
                if (term.atoms.size() == 1 &&
                    addedFactors.try_emplace({id, access.array}, term.factor).first->second !=
                        term.factor)
                    own.spacesRows = true;
            }
        }
    }

    /// `y * stride + k` is a place in a window, and not in a row, if it is tested or picks a row.
    void findWindowSteps(const Polynomial& value, bool tested) {
        for (const Term& turn : value.terms()) {
            const std::vector<AtomId> row = steadyAtomsOf(turn);
            if (!uses.has(turn, Atom::Kind::Turn) || (row.empty() && !tested))
                continue;
            for (const Term& index : value.terms()) {
                std::vector<AtomId> more;
                std::ranges::set_difference(steadyAtomsOf(index), row, std::back_inserter(more));
                if ((uses.sourcesOf(index) & kFromThread) != 0 && index.factor == turn.factor &&
                    more.size() == 1 && uses.atoms[more[0]].kind == Atom::Kind::Scalar &&
                    namedAsStep[uses.atoms[more[0]].index])
                    windowSteps.insert(more[0]);
            }
        }
    }

    /// A loop slides a window if its turn and a thread's index have the same factor.
    void visitLoopsOf(const Polynomial& offset) {
        for (const AtomId id : uses.atomsBehind(offset)) {
            const Atom& atom = uses.atoms[id];
            if (atom.kind == Atom::Kind::Turn || atom.kind == Atom::Kind::Carried)
                walking.insert(atom.index);
            if (atom.kind != Atom::Kind::Turn)
                continue;
            for (const Term& turn : offset.terms())
                for (const Term& other : offset.terms())
                    if (turn.has(id) && turn.factor == other.factor &&
                        (uses.sourcesOf(other) & kFromThread) != 0 &&
                        (uses.sourcesOf(other) & kFromLoop) == 0 &&
                        steadyAtomsOf(turn) == steadyAtomsOf(other))
                        sliding.insert(atom.index);
        }
    }

    std::vector<AtomId> steadyAtomsOf(Term term) const {
        std::erase_if(term.atoms, [&](AtomId atom) {
            return uses.atoms[atom].sources != 0 || windowSteps.contains(atom);
        });
        return std::move(term.atoms);
    }

    void visitAtom(const Atom& atom) {
        using enum Atom::Kind;
        const bool varies = uses.sourcesOf(atom.a) != 0;
        if (atom.kind == Quotient || atom.kind == Remainder)
            markSteadyTerms(atom.b, 1, [&](Roles& each) {
                (!varies                 ? each.dividesSize
                 : atom.kind == Quotient ? each.dividesIndex
                                         : each.wrapsIndex) = true;
            });
        if (atom.kind == PowerOfTwo)
            markSteadyTerms(atom.a, 1, [](Roles& each) { each.shifts = true; });
        if (atom.kind == Least && varies != (uses.sourcesOf(atom.b) != 0))
            markSteadyTerms(varies ? atom.b : atom.a, 1,
                            [](Roles& each) { each.boundsIndex = true; });
        if (atom.kind >= Carried && atom.kind <= Either && atom.sources != 0) {
            visitIndex(atom.a);
            visitIndex(atom.kind == Quotient || atom.kind == Remainder ? Polynomial() : atom.b);
        }
        // i == n - 1
        if (atom.kind > Negative && (atom.sources & kFromBlock) != 0 &&
            std::abs(atom.a.factorOf({})) == 1)
            markLimits(atom.a * atom.a.factorOf({}), [](Roles& each) { each.boundsIndex = true; });
        if (!atom.isCondition() || varies)
            return;
        const Term& last = atom.a.terms().back();
        if (last.atoms.size() == 1 && uses.atoms[last.atoms[0]].kind == Scalar &&
            (atom.a - Polynomial({last})).asNumber())
            roles[uses.atoms[last.atoms[0]].index].cases.push_back(atom.a.factorOf({}) /
                                                                   -last.factor);
    }

    void visitLoop(std::size_t loop) {
        const Mark mark = [&](Roles& each) {
            each.countsTurns = true;
            each.walksArray = each.walksArray || walking.contains(loop);
            each.slides = each.slides || sliding.contains(loop);
        };
        for (const AtomId id : uses.loops[loop].continuesIf) {
            const Atom& test = uses.atoms[id];
            const bool countsDown = test.kind == Atom::Kind::NotZero && !rises(uses, test.a);
            markLimits(test.a * (countsDown ? -1 : 1), mark);
            // for (s = n / 2; s > 0; s /= 2)
            for (const Term& term : test.a.terms())
                for (const AtomId variable : term.atoms)
                    if (uses.atoms[variable].kind == Atom::Kind::Carried && term.factor < 0)
                        markSteadyTerms(uses.atoms[variable].a, 1, mark);
        }
    }

    const KernelUses& uses;
    const std::vector<bool>& namedAsStep;
    std::vector<Roles> roles;
    std::set<AtomId> windowSteps;
    std::set<std::size_t> walking; ///< Loops, like the next.
    std::set<std::size_t> sliding;
    /// The first multiple of a scalar that an array was seen to be offset by.
    std::map<std::pair<AtomId, std::optional<ir::ArrayId>>, double> addedFactors;
};

} // namespace

std::vector<Polynomial> upperLimitsIn(const KernelUses& uses) {
    std::set<Polynomial> guarding;
    const auto add = [&](const Guards& guards) {
        for (const AtomId id : guards)
            if (uses.atoms[id].kind == Atom::Kind::Negative)
                guarding.insert(uses.atoms[id].a);
    };
    for (const Access& access : uses.accesses)
        add(access.guards);
    for (const Loop& loop : uses.loops)
        add(loop.continuesIf);
    // One that guards no access clamps or wraps an index, in whichever sense it is written.
    std::set<Polynomial> all = guarding;
    for (const AtomId id : uses.comparisons) {
        const Atom& comparison = uses.atoms[id];
        const Polynomial opposite = comparison.a * -1 + -1;
        if (comparison.kind == Atom::Kind::Negative && !guarding.contains(comparison.a) &&
            !guarding.contains(opposite))
            all.insert({comparison.a, opposite});
    }
    std::vector<Polynomial> limits(all.begin(), all.end());
    std::erase_if(limits, [&](const Polynomial& each) { return !rises(uses, each); });
    return limits;
}

std::vector<Roles> findRoles(const KernelUses& uses, const std::vector<bool>& namedAsStep) {
    return RoleFinder(uses, namedAsStep).find();
}

} // namespace warpscope::assume
