// The evidence for an axis, from the best to the poorest: a test such as `i < n`; the length of the
// rows that the block's index walks along; a size that the kernel is passed and does not use.

#include "model/launch/assume/fit/grid.h"

#include <algorithm>
#include <cmath>

namespace warpscope::assume {
namespace {

constexpr std::uint64_t kMostBlocksAlongAxis = 1U << 30;
constexpr std::array<std::uint64_t, 3> kBlocksWithoutEvidence{4, 4, 2};
constexpr std::size_t kMostLimitsTried = 24;

/// The first block along the axis whose first thread finds the value not negative.
std::optional<double> firstBlockPast(const Study& study, const Choice& choice, std::size_t axis,
                                     const Polynomial& value) {
    const auto at = [&](std::uint64_t block) {
        Dim3 index{0, 0, 0};
        sideOf(index, axis) = block;
        return Ranges(study.uses, choice, index).of(value).low;
    };
    const double first = at(0);
    const double last = at(kMostBlocksAlongAxis);
    if (first >= 0 || !std::isfinite(first))
        return std::nullopt;
    // A product of several sizes can be past any grid, until the sizes are lowered.
    if (last < 0)
        return first < -0x1p31 && last > first && study.uses.dependsOn(value, Atom::Kind::Scalar)
                   ? std::optional<double>(kMostBlocksAlongAxis)
                   : std::nullopt;
    if (const double step = at(1) - first; step > 0) {
        const auto guess = static_cast<std::uint64_t>(
            std::min<double>(std::ceil(-first / step), kMostBlocksAlongAxis));
        if (at(guess - 1) < 0 && at(guess) >= 0)
            return guess;
    }
    return largestThat(0, kMostBlocksAlongAxis,
                       [&](std::uint64_t block) { return at(block) < 0; }) +
           1;
}

class GridChooser {
public:
    GridChooser(const Study& study, Choice& choice)
        : study(study), uses(study.uses), choice(choice) {}

    std::vector<std::size_t> choose() {
        for (std::size_t axis = 0; axis < 3; ++axis)
            sideOf(choice.grid, axis) =
                study.readsBlockIndex[axis] ? kBlocksWithoutEvidence[axis] : 1;
        std::vector<std::size_t> outermost;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (!study.readsBlockIndex[axis])
                continue;
            if (const auto blocks = blocksWithinLimits(study, choice, axis))
                set(axis, static_cast<double>(*blocks));
            else if (const auto along = blocksAlongRows(axis))
                set(axis, *along);
            else
                outermost.push_back(axis);
        }
        std::erase_if(outermost, [&](std::size_t axis) {
            const std::optional<double> blocks = blocksForAllRows(axis);
            if (blocks)
                set(axis, *blocks);
            return blocks.has_value();
        });
        return outermost;
    }

private:
    void set(std::size_t axis, double blocks) {
        constexpr std::uint64_t kMostGridY = 65535;
        const std::array most{study.mostGridX, kMostGridY, study.mostGridZ};
        sideOf(choice.grid, axis) = static_cast<std::uint64_t>(
            std::clamp(std::ceil(blocks), 1.0, static_cast<double>(most[axis])));
    }

    /// The term that has this index itself, and not a quotient or the like of it.
    const Term* termOf(const Polynomial& offset, Atom::Kind kind, std::size_t axis) const {
        const auto found = std::ranges::find_if(offset.terms(), [&](const Term& term) {
            return term.factor > 0 && std::ranges::any_of(term.atoms, [&](AtomId id) {
                       return uses.atoms[id].kind == kind && uses.atoms[id].index == axis;
                   });
        });
        return found == offset.terms().end() ? nullptr : &*found;
    }

    static double factorOf(Ranges& ranges, const Term& term) {
        const Polynomial varying = ranges.varyingPart(Polynomial({term}));
        return varying.terms().empty() ? 0 : varying.terms()[0].factor;
    }

    std::optional<double> blocksAlongRows(std::size_t axis) {
        Ranges ranges(uses, choice);
        std::optional<double> blocks;
        for (const Access& access : uses.accesses) {
            const Term* own = termOf(access.offset, Atom::Kind::Block, axis);
            const double step = own != nullptr ? factorOf(ranges, *own) : 0;
            const auto hasGridSize = [&](const Term& term) {
                return uses.has(term, Atom::Kind::GridSize);
            };
            if (step <= 0 || std::ranges::any_of(access.offset.terms(), hasGridSize))
                continue;
            const auto row = nextLargerFactor(ranges.varyingPart(access.offset), step);
            if (!row || (blocks && *blocks <= *row / step))
                continue;
            blocks = std::max(std::floor(*row / step), 1.0);
            if (!uses.has(*own, Atom::Kind::Scalar))
                rowElements = *row / elementBytesOf(access);
        }
        return blocks;
    }

    double elementBytesOf(const Access& access) const {
        return access.array ? std::max((*study.arrays)[*access.array].info.elementBytes, 1)
                            : access.bytes;
    }

    /// Takes a size that no other axis has taken, by preference one that is named for this axis.
    std::optional<double> takeSpareSize(std::size_t axis) {
        const Meaning named = std::array{Meaning::Columns, Meaning::Rows, Meaning::Batch}[axis];
        std::optional<std::size_t> best;
        for (std::size_t k = 0; k < study.scalars.size(); ++k)
            if (isSpareSize(study.scalars[k]) && !taken.contains(k) && choice.scalars[k] > 0 &&
                (!best || (study.scalars[k].meaning == named && study.readsBlockIndex[1])))
                best = k;
        if (!best)
            return std::nullopt;
        taken.insert(*best);
        return choice.scalars[*best];
    }

    std::optional<double> anySize() const {
        for (std::size_t k = 0; k < study.scalars.size(); ++k)
            if (const Scalar& scalar = study.scalars[k];
                scalar.meaning == Meaning::Size && scalar.isInteger() && choice.scalars[k] > 0)
                return choice.scalars[k];
        return std::nullopt;
    }

    /// For the outermost index, whose extent no address shows.
    std::optional<double> blocksForAllRows(std::size_t axis) {
        Ranges ranges(uses, choice);
        std::optional<double> step; // The rows of one block, or its elements if there are no rows.
        bool hasRows = false;
        for (const Access& access : uses.accesses) {
            const Term* own = termOf(access.offset, Atom::Kind::Block, axis);
            if (own == nullptr)
                continue;
            Term unscaled = *own;
            std::erase_if(unscaled.atoms, [&](AtomId id) {
                return uses.atoms[id].sources == 0 && uses.atoms[id].kind != Atom::Kind::BlockSize;
            });
            double rows = factorOf(ranges, unscaled) / elementBytesOf(access);
            const bool scaled = unscaled.atoms.size() != own->atoms.size();
            if (!scaled && rowElements && rows >= *rowElements)
                rows /= *rowElements;
            hasRows = hasRows || scaled;
            rows = std::max(rows, 1.0);
            step = std::min(rows, step.value_or(rows));
        }
        const std::optional<double> spare = takeSpareSize(axis);
        if (!step)
            return blocksForQuotients(axis, spare);
        const std::optional<double> size = spare         ? spare
                                           : rowElements ? (axis == 2 ? std::nullopt : rowElements)
                                           : hasRows     ? std::nullopt
                                                         : anySize();
        return size ? std::optional(*size / *step) : std::nullopt;
    }

    /// For an index that is taken apart, as by `b = i / (T * C)`: enough for its slowest part.
    std::optional<double> blocksForQuotients(std::size_t axis, std::optional<double> count) const {
        std::optional<double> most;
        std::size_t tried = 0;
        for (const AtomId id : uses.used) {
            const Atom& atom = uses.atoms[id];
            if (atom.kind != Atom::Kind::Quotient || (atom.sources & blockSource(axis)) == 0 ||
                ++tried > kMostLimitsTried)
                continue;
            const double parts = count.value_or(kBlocksWithoutEvidence[axis]);
            most = std::max(most, firstBlockPast(study, choice, axis, Polynomial::of(id) + -parts));
        }
        return count || most > kBlocksWithoutEvidence[axis] ? most : std::nullopt;
    }

    const Study& study;
    const KernelUses& uses;
    Choice& choice;
    std::optional<double> rowElements; ///< As another axis has shown them.
    std::set<std::size_t> taken;
};

} // namespace

std::optional<std::uint64_t> blocksWithinLimits(const Study& study, const Choice& choice,
                                                std::size_t axis) {
    std::vector<double> counts;
    std::size_t tried = 0;
    for (const Polynomial& limit : study.upperLimits) {
        if ((study.uses.sourcesOf(limit) & blockSource(axis)) == 0 || ++tried > kMostLimitsTried)
            continue;
        // A test that only the first block passes, such as i < 2, is for a border.
        const std::optional<double> count = firstBlockPast(study, choice, axis, limit);
        if (count > 1 || (count && (study.uses.dependsOn(limit, Atom::Kind::Scalar) ||
                                    limit.factorOf({}) <= -kWarpLanes)))
            counts.push_back(*count);
    }
    if (counts.empty())
        return std::nullopt;
    // A test for a halo lets one more block pass than has work.
    const double most = std::ranges::max(counts);
    std::erase_if(counts, [&](double count) { return count < most - 1; });
    return static_cast<std::uint64_t>(std::ranges::min(counts));
}

std::vector<std::size_t> chooseGrid(const Study& study, Choice& choice) {
    if (!study.grid)
        return GridChooser(study, choice).choose();
    choice.grid = *study.grid;
    return {};
}

bool isSpareSize(const Scalar& scalar) {
    const Meaning meaning = scalar.meaning;
    return !scalar.decides && scalar.isInteger() &&
           (meaning == Meaning::Size || meaning == Meaning::Rows || meaning == Meaning::Columns ||
            meaning == Meaning::Batch);
}

std::uint64_t largestThat(std::uint64_t low, std::uint64_t high,
                          const std::function<bool(std::uint64_t)>& passes) {
    while (low < high) {
        const std::uint64_t middle = high - (high - low) / 2;
        if (passes(middle))
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

} // namespace warpscope::assume
