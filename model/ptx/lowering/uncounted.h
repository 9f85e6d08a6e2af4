#pragma once

// Which of the instructions and library functions that are not modelled move data.

#include "model/ptx/code/module.h"

namespace warpscope::ptx {

struct UncountedKind {
    std::string_view code;
    std::string_view subject; ///< "a bulk copy"
};

/// Nothing for one that only computes, waits or gives a hint.
std::optional<UncountedKind> uncountedKindOf(const Statement& statement);
/// The same for a call to a function without a body, by its name in the source.
std::optional<UncountedKind> uncountedKindOfCall(std::string_view function);

} // namespace warpscope::ptx
