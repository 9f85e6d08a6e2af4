#include "model/launch/assume/fit/contents.h"

#include "model/ir/evaluate.h"
#include "model/launch/assume/fit/grid.h"
#include "model/launch/assume/fit/sizes.h"

#include <algorithm>
#include <cmath>

namespace warpscope::assume {
namespace {

constexpr double kMeanRowLength = 16;
constexpr double kLongestList = 32;
constexpr double kFarthestGatherBytes = 0x1p28;
constexpr std::size_t kMostFittedMembers = 48;

/// One member of an array's elements, with the atoms that stand for its values.
struct Member {
    ir::ArrayId array = 0;
    std::uint64_t offsetBytes = 0;
    ir::Type type = ir::Type::I32;
    std::vector<AtomId> loads;
};

class ContentChooser {
public:
    ContentChooser(const Study& study, Choice choice)
        : study(study), uses(study.uses), choice(std::move(choice)) {
        for (const Access& access : uses.accesses)
            behindAddress.push_back(uses.atomsBehind(access.offset));
    }

    std::vector<Contents> choose(const std::set<ir::ArrayId>& open) {
        std::map<ir::ArrayId, Contents> all;
        for (const Member& each : membersOf(open)) {
            member = &each;
            Pattern pattern = patternOfMember();
            pattern.type = each.type;
            pattern.offsetBytes = each.offsetBytes;
            all.try_emplace(each.array, Contents{each.array, elementBytesOf(each.array)})
                .first->second.patterns.push_back(std::move(pattern));
        }
        std::vector<Contents> chosen;
        chosen.reserve(all.size());
        for (auto& [array, contents] : all)
            chosen.push_back(std::move(contents));
        return chosen;
    }

private:
    /// What separates the elements in every address, which PTX does not declare.
    std::uint64_t elementBytesOf(ir::ArrayId array) const {
        int bytes = std::max((*study.arrays)[array].info.elementBytes, 1);
        for (const Access& access : uses.accesses)
            if (access.array == array && !access.results.empty())
                bytes = std::max(bytes, ir::bytesOf(access.type));
        return bytes;
    }

    /// In the order of their first loads, so that offsets are fitted before what they lead to.
    std::vector<Member> membersOf(const std::set<ir::ArrayId>& open) const {
        std::vector<Member> members;
        for (const AtomId id : uses.used) {
            const Atom& atom = uses.atoms[id];
            if (atom.kind != Atom::Kind::Loaded)
                continue;
            const Access& load = uses.accesses[atom.index];
            if (!load.array || !open.contains(*load.array))
                continue;
            const auto size = static_cast<double>(elementBytesOf(*load.array));
            const double offset = atom.a.factorOf({});
            const Member own{*load.array,
                             static_cast<std::uint64_t>(offset - std::floor(offset / size) * size),
                             load.type,
                             {id}};
            const auto same = std::ranges::find_if(members, [&](const Member& other) {
                return other.array == own.array && other.offsetBytes == own.offsetBytes;
            });
            if (same != members.end())
                same->loads.push_back(id);
            else if (members.size() < kMostFittedMembers)
                members.push_back(own);
        }
        return members;
    }

    bool isAmong(const std::vector<AtomId>& atoms) const {
        return std::ranges::find_first_of(atoms, member->loads) != atoms.end();
    }

    /// The terms that have the member's value itself and nothing else that varies.
    std::vector<Term> termsIn(const Polynomial& value) const {
        std::vector<Term> terms = value.terms();
        std::erase_if(terms, [&](const Term& term) {
            return !isAmong(term.atoms) || std::ranges::count_if(term.atoms, [&](AtomId id) {
                                               return uses.atoms[id].sources != 0;
                                           }) != 1;
        });
        return terms;
    }

    /// The number with which the condition compares the atom, if it does only that.
    static std::optional<double> numberComparedWith(const Atom& condition, AtomId atom) {
        const double factor = condition.a.factorOf({atom});
        const std::optional<double> rest = (condition.a - Polynomial::of(atom) * factor).asNumber();
        return std::abs(factor) == 1 && rest ? std::optional(*rest / -factor + 0) : std::nullopt;
    }

    std::optional<double> numberComparedWith(const Atom& condition) const {
        for (const AtomId load : member->loads)
            if (const std::optional<double> number = numberComparedWith(condition, load))
                return number;
        return std::nullopt;
    }

    Pattern patternOfMember() {
        if (const std::optional<double> empty = emptySlotValue())
            return {.kind = Pattern::Kind::OneOf, .choices = {*empty}};
        if (ir::isFloat(member->type)) {
            const bool signMatters = std::ranges::any_of(uses.comparisons, [&](AtomId id) {
                return numberComparedWith(uses.atoms[id]) == 0;
            });
            return {Pattern::Kind::Random, signMatters && !isIndex() ? -1.0 : 0.0, 1};
        }
        for (std::size_t loop = 0; loop < uses.loops.size(); ++loop)
            if (std::optional<Pattern> pattern = patternForLoop(loop))
                return *pattern;
        return isIndex() ? indices() : comparedValues();
    }

    /// A table whose slots are claimed by compare-and-swap starts with all of them free.
    std::optional<double> emptySlotValue() const {
        for (const Access& access : uses.accesses)
            if (access.array == member->array && access.opcode == ir::Opcode::Atomic &&
                access.atomicOp == ir::AtomicOp::CompareSwap && access.stored)
                return access.stored->asNumber();
        return std::nullopt;
    }

    bool isIndex() const {
        return std::ranges::any_of(behindAddress, [&](const auto& each) { return isAmong(each); });
    }

    /// Whether a load of the member moves on with the loop.
    bool isReadAlong(std::size_t loop) const {
        return std::ranges::any_of(member->loads, [&](AtomId load) {
            return std::ranges::any_of(behindAddress[uses.atoms[load].index], [&](AtomId id) {
                const Atom& atom = uses.atoms[id];
                return (atom.kind == Atom::Kind::Turn || atom.kind == Atom::Kind::Carried) &&
                       atom.index == loop;
            });
        });
    }

    /// The loop's variable that steps from element to element, as in `p = next[p]`.
    std::optional<AtomId> chaserIn(std::size_t loop) const {
        for (const AtomId load : member->loads)
            for (const AtomId id : behindAddress[uses.atoms[load].index])
                if (const Atom& atom = uses.atoms[id]; atom.kind == Atom::Kind::Carried &&
                                                       atom.index == loop &&
                                                       isAmong(uses.atomsBehind(atom.b)))
                    return id;
        return std::nullopt;
    }

    /// What keeps a loop finite whose end depends on the member.
    std::optional<Pattern> patternForLoop(std::size_t loop) {
        const std::optional<AtomId> chaser = chaserIn(loop);
        for (const AtomId id : uses.loops[loop].continuesIf) {
            const Atom& test = uses.atoms[id];
            if (!isAmong(uses.atomsBehind(test.a)))
                continue;
            std::optional<double> number = numberComparedWith(test);
            if (chaser) {
                number = number ? number : numberComparedWith(test, *chaser);
                return Pattern{Pattern::Kind::Links, number.value_or(0)};
            }
            const std::vector<Term> own = termsIn(test.a);
            if (!isReadAlong(loop)) {
                const bool hasStart = std::ranges::any_of(test.a.terms(), [&](const Term& term) {
                    return term.factor > 0 && uses.has(term, Atom::Kind::Loaded);
                });
                const bool endsOnly = own.size() == 1 && own[0].factor < 0;
                return hasStart && !own.empty() ? offsets(endsOnly ? 1 : 0) : lengths();
            }
            if (number && test.kind != Atom::Kind::Zero)
                return Pattern{Pattern::Kind::Terminated, *number};
            // A search for the row that an index falls in.
            if (own.size() == 1 && own[0].factor > 0 && test.kind == Atom::Kind::Negative &&
                (test.sources & (kFromThread | kFromBlock)) != 0)
                return offsets(0);
        }
        return chaser ? std::optional(indices(Pattern::Kind::Shuffled)) : std::nullopt;
    }

    /// Lowers the largest value until the accesses that it moves stay inside their arrays.
    double fitted(double largest) {
        const auto setTo = [&](double value) {
            for (const AtomId load : member->loads)
                choice.largestLoaded[load] = value;
        };
        const std::vector<double> shares = sharesReached(study, choice);
        const auto fits = [&](std::uint64_t value) {
            setTo(static_cast<double>(value));
            return staysInside(study, choice, shares);
        };
        const ir::TypeBits type = ir::kTypeBits[static_cast<int>(member->type)];
        const auto most = std::min(static_cast<std::uint64_t>(std::clamp(largest, 0.0, 0x1p31 - 1)),
                                   type.mask - type.sign);
        largest = static_cast<double>(fits(most) ? most : largestThat(0, most, fits));
        setTo(largest);
        return largest;
    }

    Pattern lengths() {
        const double longest = fitted(kLongestList);
        return {Pattern::Kind::Random, std::min(longest, 1.0), longest};
    }

    Pattern offsets(double ahead) {
        Ranges ranges(uses, choice);
        double rows = 1;
        for (const AtomId load : member->loads)
            if (const auto reach =
                    ranges.of(uses.atoms[load].a, uses.accesses[uses.atoms[load].index].guards);
                reach && reach->high < kUnbounded)
                rows = std::max(
                    rows, reach->high / static_cast<double>(elementBytesOf(member->array)) + ahead);
        const double last = fitted(rows * kMeanRowLength);
        return {Pattern::Kind::Rising, ahead, rows == 1 ? kMeanRowLength : last / rows};
    }

    /// The kernel's largest size, which is most likely that of what is indexed too.
    double mainSize() const {
        double size = 0;
        for (std::size_t k = 0; k < study.scalars.size(); ++k)
            if (study.scalars[k].roles.boundsIndex)
                size = std::max(size, choice.scalars[k]);
        return size >= kWarpLanes ? size : static_cast<double>(source::kAssumedSize);
    }

    /// The limit that a test such as `v < bins` sets.
    std::optional<double> testedLimit(Ranges& ranges) const {
        std::optional<double> limit;
        for (const Polynomial& difference : study.upperLimits) {
            const std::vector<Term> own = termsIn(difference);
            if (own.size() != 1 || own[0].factor != 1 || own[0].atoms.size() != 1)
                continue;
            const Range rest = ranges.of(difference - Polynomial(own));
            if (rest.low == rest.high && rest.high <= -2)
                limit = std::max(-rest.high, limit.value_or(0));
        }
        return limit;
    }

    /// How many elements the kernel's other accesses to a dynamic shared array reach.
    double sharedElements(Ranges& ranges, const Access& indexed, double step) const {
        constexpr double kUsualBins = 256;
        double bytes = 0;
        for (const Access& other : uses.accesses)
            if (other.array == indexed.array && (uses.sourcesOf(other.offset) & kFromMemory) == 0)
                if (const auto reach = ranges.of(other.offset, other.guards);
                    reach && reach->high < kUnbounded)
                    bytes = std::max(bytes, reach->high + other.bytes);
        return bytes >= step ? bytes / step : kUsualBins;
    }

    Pattern indices(Pattern::Kind kind = Pattern::Kind::Random) {
        Ranges ranges(uses, choice);
        double count = testedLimit(ranges).value_or(kUnbounded);
        double farthest = kUnbounded;
        bool rowsApart = false;
        for (const Access& access : uses.accesses) {
            const Polynomial offset = ranges.varyingPart(access.offset);
            for (const Term& term : termsIn(offset)) {
                if (term.factor <= 0)
                    continue;
                farthest = std::min(farthest, kFarthestGatherBytes / term.factor);
                if (const auto row = nextLargerFactor(offset, term.factor);
                    row && *row >= 2 * term.factor)
                    count = std::min(count, *row / term.factor);
                const ir::Array* array = access.array ? &(*study.arrays)[*access.array] : nullptr;
                if (array != nullptr && array->size == ir::Array::Size::Fixed)
                    count = std::min(count, static_cast<double>(array->info.bytes) / term.factor);
                else if (array != nullptr && array->info.space != Space::Global)
                    count = std::min(count, sharedElements(ranges, access, term.factor));
                // Two threads that store to one place would be a race that real data has not.
                kind = access.opcode == ir::Opcode::Store ? Pattern::Kind::Shuffled : kind;
                rowsApart = rowsApart || startsRun(offset, term, access);
            }
        }
        if (rowsApart)
            return offsets(0);
        count = std::min(count < kUnbounded ? count : mainSize(), farthest);
        return {kind, 0, fitted(std::floor(count) - 1)};
    }

    /// As `start` does in `for (k = 0; k < count[i]; ++k) edges[start[i] + k]`.
    bool startsRun(const Polynomial& offset, const Term& own, const Access& access) const {
        if (!access.loop || isReadAlong(*access.loop) ||
            (uses.sourcesOf(Term{uses.loops[*access.loop].continuesIf}) & kFromMemory) == 0)
            return false;
        return std::ranges::any_of(offset.terms(), [&](const Term& term) {
            return uses.has(term, Atom::Kind::Turn) && std::fmod(term.factor, own.factor) == 0;
        });
    }

    /// Values that only decide branches, such that each test goes both ways.
    Pattern comparedValues() {
        constexpr std::size_t kMostCases = 4;
        Ranges ranges(uses, choice);
        std::set<double> cases;
        Range range{0, 0};
        for (const AtomId id : uses.comparisons) {
            const Atom& test = uses.atoms[id];
            const std::vector<Term> own = termsIn(test.a);
            if (own.size() != 1 || std::abs(own[0].factor) != 1 || own[0].atoms.size() != 1)
                continue;
            const Range other = ranges.of((test.a - Polynomial(own)) * -own[0].factor);
            const bool steady = uses.sourcesOf(test.a - Polynomial(own)) == 0;
            if (!other.isBounded() || (!steady && other.high <= other.low))
                continue;
            if (steady && test.kind != Atom::Kind::Negative && cases.size() < kMostCases)
                cases.insert(other.low + 0);
            else if (steady && other.high <= 1)
                range = {-kLongestList, std::max(range.high, kLongestList)};
            else
                range.high = std::max(range.high, steady ? 2 * other.high : other.high + 1);
        }
        if (range.high == 0 && !cases.empty()) {
            cases.insert(cases.contains(0) ? *cases.rbegin() + 1 : 0);
            return {.kind = Pattern::Kind::OneOf, .choices = {cases.begin(), cases.end()}};
        }
        const bool divides = std::ranges::any_of(uses.used, [&](AtomId id) {
            const Atom& atom = uses.atoms[id];
            return (atom.kind == Atom::Kind::Quotient || atom.kind == Atom::Kind::Remainder) &&
                   !termsIn(atom.b).empty();
        });
        return {Pattern::Kind::Random,
                divides                      ? 1
                : ir::isSigned(member->type) ? range.low
                                             : 0,
                fitted(range.high > 0 ? range.high : source::kAssumedSize - 1)};
    }

    const Study& study;
    const KernelUses& uses;
    Choice choice;
    std::vector<std::vector<AtomId>> behindAddress; ///< By access.
    const Member* member = nullptr;
};

} // namespace

std::vector<Contents> chooseContents(const Study& study, const Choice& choice,
                                     const std::set<ir::ArrayId>& open) {
    return open.empty() ? std::vector<Contents>{} : ContentChooser(study, choice).choose(open);
}

} // namespace warpscope::assume
