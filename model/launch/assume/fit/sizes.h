#pragma once

// The values of a launch's scalars, and the grid that goes with them.

#include "model/launch/assume/fit/study.h"

namespace warpscope::assume {

Choice chooseSizes(const Study& study, const Dim3& block);
/// Other values that real programs give the scalar, and that stay inside the arrays too.
std::vector<std::int64_t> alternativesTo(const Study& study, const Choice& choice,
                                         std::size_t scalar);
/// Whether the grid would be another with another value of the scalar.
bool sizesGrid(const Study& study, const Choice& choice, std::size_t scalar);

/// By access, the share of its array that it reaches: more than 1 is out of bounds. It is zero
/// where the array has no end, or the reach is not known.
std::vector<double> sharesReached(const Study& study, const Choice& choice);
/// Whether the accesses that stay inside their arrays with `shares` still do with the choice.
bool staysInside(const Study& study, const Choice& choice, const std::vector<double>& shares);

} // namespace warpscope::assume
