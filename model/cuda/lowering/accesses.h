#pragma once

// Loads and stores as written: a struct moves in pieces as wide as its alignment, up to 16 bytes.

#include "model/cuda/lowering/context.h"

namespace warpscope::source {

/// The site of an access to an object in memory. One access in the source has one site, however
/// often it is inlined. It also sets the builder's place.
std::uint32_t siteFor(Context& c, const Value& object, Op op);
/// An operand per scalar part.
std::vector<Operand> load(Context& c, const Value& object);
void store(Context& c, const Value& object, std::span<const Operand> parts);

} // namespace warpscope::source
