#pragma once

// How far code reaches from an element of an array. Another layout keeps an element whole, but
// gives it other neighbours.

#include "model/advice/code.h"

namespace warpscope::advice {

/// The bytes that are touched together through `a[i]`: zero for the element alone, and 16 for
/// `*(float4*)&a[i]`. Nothing if its address goes where we cannot follow.
std::optional<std::uint64_t> bytesReachedByElement(const Code& code, Span element);
/// The same for a pointer such as `a + i`.
std::optional<std::uint64_t> bytesReachedByPointer(const Code& code, Span pointer);

} // namespace warpscope::advice
