#pragma once

// Loads and stores as written: a struct moves in pieces as wide as its alignment, up to the
// GPU's widest access.

#include "model/cuda/lowering/context.h"

namespace warpscope::source {

/// The site of an access to an object in memory. One access in the source has one site, however
/// often it is inlined. It also sets the builder's place.
std::uint32_t siteFor(Context& c, const Value& object, Op op);
/// An operand per scalar part.
std::vector<Operand> load(Context& c, const Value& object);
void store(Context& c, const Value& object, std::span<const Operand> parts);

/// Only global memory has accesses of 32 bytes. Halves those of the finished kernel that may reach
/// another space.
void splitWideAccesses(Context& c);

} // namespace warpscope::source
