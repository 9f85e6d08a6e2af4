#pragma once

// The numbers that a kernel's polynomials come to in one launch.

#include "model/launch/assume/uses/kernel_uses.h"

#include <limits>

namespace warpscope::assume {

inline constexpr double kUnbounded = std::numeric_limits<double>::infinity();

/// Both ends are included.
struct Range {
    double low = -kUnbounded;
    double high = kUnbounded;

    bool isBounded() const { return low > -kUnbounded && high < kUnbounded; }
};

/// A launch that is being considered.
struct Choice {
    Dim3 block;
    Dim3 grid;
    std::vector<double> scalars;
    std::map<AtomId, double> largestLoaded; ///< Other loaded values are taken as zero.
};

std::uint64_t& sideOf(Dim3& shape, std::size_t axis);
std::uint64_t sideOf(const Dim3& shape, std::size_t axis);

class Ranges {
public:
    /// Over the whole launch, or for the first thread of one block in the first turn of its loops.
    Ranges(const KernelUses& uses, const Choice& choice,
           std::optional<Dim3> onlyBlock = std::nullopt);

    Range of(AtomId atom);
    Range of(const Polynomial& value);
    /// Where the guards hold. Nothing if they never do.
    std::optional<Range> of(const Polynomial& value, const Guards& guards);
    /// With numbers in place of the atoms that are the same throughout the launch.
    Polynomial varyingPart(const Polynomial& value);
    /// The most that a thread makes, or kUnbounded if that is not known.
    double turnsOf(std::size_t loop);

private:
    Range compute(AtomId id);

    static constexpr int kDeepestAtom = 100;

    const KernelUses& uses;
    const Choice& choice;
    std::optional<Dim3> onlyBlock;
    std::map<AtomId, Range> known;
    int depth = 0;
};

/// Of the terms of an offset with numbers put in, the smallest factor above `factor`: the distance
/// between the rows that an index with that factor walks along.
std::optional<double> nextLargerFactor(const Polynomial& varying, double factor);

} // namespace warpscope::assume
