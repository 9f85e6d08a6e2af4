#pragma once

// The backward slice: only what decides an address or a branch is computed. Every access stays, but
// one whose value decides nothing loses its results or its value operands.

#include "model/ir/ir.h"

#include <bitset>

namespace warpscope::ir {

/// Arrays past the first 256 share bits, which only makes the slice keep more.
using ArraySet = std::bitset<256>;

enum class SliceGoal {
    /// Only what decides how long loops run. Accesses whose values do not are dropped.
    Loops,
    Addresses,
    /// Also the integer divisors that come from no memory, to report a zero. Not for compiled code,
    /// which may divide before it tests.
    AddressesAndDivisors,
    Results,
};

struct SliceFacts {
    /// It stores global values that this launch or a later one needs, so order matters and no block
    /// may be left out.
    bool writesGlobalValues = false;
};

/// Slices one specialised kernel. Launches go last to first, with `neededLater` carrying the global
/// arrays whose values the later ones read.
SliceFacts slice(Kernel& kernel, const std::vector<Array>& arrays, SliceGoal goal,
                 ArraySet& neededLater);

} // namespace warpscope::ir
