#pragma once

#include "model/executor/warp_value.h"
#include "model/ir/evaluate.h"

namespace warpscope::ir {

/// evaluate() on all 32 lanes, in vector instructions for the common cases. Bits above the result's
/// type may differ from evaluate()'s.
Lanes evaluateLanes(const Operation& operation, const Lanes& a, const Lanes& b, const Lanes& c);
/// extend(from, a) * factor + c
Lanes linearLanes(Type from, std::uint64_t factor, const Lanes& a, const Lanes& c);

/// What an atomic leaves in memory. `desired` is for CompareSwap, whose `operand` is the expected
/// value.
std::uint64_t combine(AtomicOp kind, Type type, std::uint64_t old, std::uint64_t operand,
                      std::uint64_t desired = 0);

} // namespace warpscope::ir
