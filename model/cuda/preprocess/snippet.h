#pragma once

// A snippet is the body of a kernel, and may use names that it does not declare.

#include "model/cuda/preprocess/source_unit.h"

namespace warpscope::source {

inline constexpr std::string_view kSnippetKernel = "snippet";
/// Of each inner dimension of an undeclared array with several subscripts.
inline constexpr std::uint64_t kAssumedExtent = 32;

/// The unit's tokens as a file: function and type definitions first, then a kernel of the rest.
Tokens wrapSnippet(const SourceUnit& unit);

/// Appends tokens that nobody wrote, as if a macro at `range` had made them.
void appendText(Tokens& tokens, std::string_view text, const SourceRange& range);

/// What a snippet's way of using a name says about it, should it be undeclared.
struct NameUse {
    enum class Kind { Input, Variable, ThreadIndex, ThreadX, ThreadY, Lane, Array };

    Kind kind = Kind::Input;
    int dimensions = 1;
    const Token* first = nullptr;
    bool looksDeclared = false;
    bool holdsIntegers = false; ///< An array whose elements are used where a float cannot be.
    bool assigned = false;      ///< Or its address is taken.
    bool sizesArray = false;    ///< As `N` does in `float tile[N][N + 1]`.
};

std::map<std::string, NameUse> classifyNames(const Tokens& tokens);
Space assumedSpace(std::string_view arrayName);
/// Says what was assumed about an undeclared array.
void noteAssumedArray(const SourceUnit& unit, const NameUse& use);

} // namespace warpscope::source
