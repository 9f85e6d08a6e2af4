#pragma once

// Decides what runs: the buffers, the kernels with their template arguments, the launch shapes and
// the value of every parameter. What nobody gave is assumed, with a note.

#include "model/source/source_unit.h"

namespace warpscope::source {

struct ElementType {
    std::string name = "float";
    int bytes = 4;
    ir::Type scalar = ir::Type::F32; ///< Of its first member.
};

/// A kernel's parameter, or one scalar member of a struct that is passed by value.
struct ParameterSlot {
    std::string name;
    int parameter = 0;
    std::uint64_t offsetBytes = 0; ///< Within the parameter.
    ir::Type type = ir::Type::I32;
    std::optional<ElementType> pointee; ///< If set, it gets a buffer when no argument is given.
    SourceRange range;
};

struct KernelSignature {
    std::string name;
    std::vector<ParameterSlot> scalars;
};

struct PlannedLaunch {
    /// The name is a C++ name expression, "ns::add<float, 16>". A parameter whose type is beyond
    /// the built-in language has no slots, unless it is a pointer.
    KernelSignature kernel;
    ir::Launch launch; ///< An argument per slot. The front end adds the kernel.
    /// False if nothing says how much dynamic shared memory there is, so that it is as large as
    /// reached.
    bool sharedBytesKnown = true;
};

struct LaunchPlan {
    std::vector<ir::Array> arrays; ///< The global buffers. A front end appends its own arrays.
    std::vector<PlannedLaunch> launches;
    Tokens snippetTokens; ///< A snippet as a real compiler needs it.
};

/// For CUDA C++ and snippets, after SourceUnit::readCode.
LaunchPlan planLaunches(SourceUnit& unit);
/// For PTX text, whose kernels the caller has found. A launch line may pass a buffer to any 64-bit
/// slot, and names a kernel as its signature does.
LaunchPlan planLaunches(SourceUnit& unit, std::span<const KernelSignature> kernels);

/// The last step of a front end: applies the `//@ cache` lines to the arrays and describes the
/// scenario. The caller fills in the outline's `compiler` and `ptx`.
Translation finishTranslation(SourceUnit& unit, ir::Program program);

} // namespace warpscope::source
