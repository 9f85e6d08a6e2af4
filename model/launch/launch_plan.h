#pragma once

// Decides what runs: the buffers, the kernels with their template arguments, the launch shapes and
// the value of every parameter. What nobody gave is assumed, with a note.

#include "model/launch/assume/device_variables.h"

namespace warpscope::source {

struct LaunchPlan {
    std::vector<ir::Array> arrays; ///< The global buffers. A front end appends its own arrays.
    std::vector<PlannedLaunch> launches;
    Tokens snippetTokens; ///< A snippet as a real compiler needs it.
    std::vector<DeviceVariable> variables;
    bool isGuessed = false; ///< Its gaps are filled already.
};

/// For CUDA C++ and snippets, after SourceUnit::readCode. A launch keeps its gaps only if its
/// kernel is beyond the built-in language.
LaunchPlan planLaunches(SourceUnit& unit);
/// For PTX text, whose kernels the caller has found. A launch line may pass a buffer to any 64-bit
/// slot, and names a kernel as its signature does. The launches keep their gaps.
LaunchPlan planLaunches(SourceUnit& unit, std::span<const KernelSignature> kernels);

/// The last step of a front end: applies the `//@ cache` lines to the arrays and describes the
/// scenario. The caller fills in the outline's `compiler` and `ptx`.
Translation finishTranslation(SourceUnit& unit, ir::Program program);

} // namespace warpscope::source
