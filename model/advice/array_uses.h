#pragma once

#include "model/advice/code.h"

namespace warpscope::advice {

/// One place where an array is indexed: `a[i]`, `a[r][c]` or `a + i`.
struct IndexUse {
    std::size_t name = 0;
    std::vector<Span> indices;
    /// Set if `name` is a pointer into the array, which is called this here.
    std::string base;
    /// Set if a cast gives the elements another size.
    std::optional<std::uint64_t> elementBytes;
};

struct ArrayUses {
    std::vector<IndexUse> indexed;
    std::vector<Span> prototypeRows; ///< Row lengths in the prototypes of functions that get it.
    std::optional<std::size_t> obstacle; ///< A use that we could not follow.
    /// A use that can be rewritten, but may reach other elements than the one that it names.
    std::optional<std::size_t> doubt;
    std::uint64_t widestCast = 0; ///< In bytes, in code that may never have run too.

    ArrayUses& operator+=(const ArrayUses& more);
};

/// Follows an array through macros, pointers and calls. One of those that also serves another array
/// is an obstacle, since an edit of it would reach that array too. `name` is any token that names
/// it.
ArrayUses findUses(const Code& code, std::size_t name);

/// From a pointer that was set to `a + 4` or `&a[4]` back to the token `a`, and so on.
std::size_t originOf(const Code& code, std::size_t name);

} // namespace warpscope::advice
