#pragma once

// The grid that covers a kernel's work, for a block and sizes that are already chosen.

#include "model/launch/assume/fit/study.h"

#include <functional>

namespace warpscope::assume {

/// The blocks along an axis after which the kernel's own tests leave nothing to do, if it has any.
std::optional<std::uint64_t> blocksWithinLimits(const Study& study, const Choice& choice,
                                                std::size_t axis);
/// Sets the choice's grid. Returns the axes that nothing in the kernel says anything about.
std::vector<std::size_t> chooseGrid(const Study& study, Choice& choice);
/// A size that the kernel has no use for, which is most likely there because it sizes the grid.
bool isSpareSize(const Scalar& scalar);

/// The largest number from `low` to `high` that passes a test which all smaller ones pass too, or
/// else `low`.
std::uint64_t largestThat(std::uint64_t low, std::uint64_t high,
                          const std::function<bool(std::uint64_t)>& passes);

} // namespace warpscope::assume
