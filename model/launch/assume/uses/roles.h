#pragma once

#include "model/launch/assume/uses/kernel_uses.h"

namespace warpscope::assume {

/// What a kernel does with a scalar. One that decides something in none of these ways is an offset
/// or a flag.
struct Roles {
    bool boundsIndex = false;  ///< if (i < n)
    bool countsTurns = false;  ///< for (k = 0; k < n; ++k)
    bool walksArray = false;   ///< That loop moves an address.
    bool scalesIndex = false;  ///< a[row * n]
    bool startsRow = false;    ///< a[row * n + column]
    bool spacesRows = false;   ///< a[i + n] beside a[i + 2 * n] or a[i - n]
    bool dividesIndex = false; ///< i / n
    bool wrapsIndex = false;   ///< i % n
    bool dividesSize = false;  ///< size / n
    bool shifts = false;       ///< 1 << n
    bool subtracted = false;   ///< a[i - n], or width - n
    bool slides = false;       ///< Its loop moves a window: a[i + k].
    /// The numbers that it alone is compared with, as a flag or a mode is.
    std::vector<double> cases;

    bool isSize() const { return boundsIndex || countsTurns || dividesIndex || wrapsIndex; }
};

/// By scalar. Only its name tells the stride of a convolution from the length of a row.
std::vector<Roles> findRoles(const KernelUses& uses, const std::vector<bool>& namedAsStep);

/// The differences index - limit of the conditions that hold an index below a limit.
std::vector<Polynomial> upperLimitsIn(const KernelUses& uses);

} // namespace warpscope::assume
