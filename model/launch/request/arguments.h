#pragma once

// Gives each of a kernel's parameters a value: the launch's, a buffer's or an input's. The rest are
// left as gaps.

#include "model/launch/request/launch_request.h"
#include "model/launch/request/planned_launch.h"

namespace warpscope::source {

/// A parameter as a front end sees it. Without a type it is beyond the built-in language.
struct KernelParameter {
    std::string name;
    std::optional<CType> type;
    const Token* token = nullptr;
    bool takesAnyPointer = false; ///< A 64-bit integer of PTX, which may well be an address.
};

/// Fills the slots and arguments of `planned`. The sizes that host code allocates hold only for its
/// own launch, which `hostShape` says this is.
void bindArguments(Context& c, std::span<const KernelParameter> parameters,
                   const LaunchRequest& request, bool hostShape, PlannedLaunch& planned);

/// The name under which -D sets a member: "scene_size_0" for "scene.size[0]".
std::string inputNameOf(std::string path);
/// What a buffer holds if it is made for a pointer of the type.
ElementType pointeeOf(const CType& pointer);

} // namespace warpscope::source
