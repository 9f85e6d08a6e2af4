#pragma once

// What following host code yields: the launches that it makes, and how well each is known.

#include "model/launch/host/state/paths.h"
#include "model/launch/request/planned_launch.h"

namespace warpscope::source::host {

/// An argument of a launch, or one number or pointer of a struct that is passed by value.
struct LaunchPart {
    HostValue value;
    std::optional<std::int64_t> bytes; ///< Of the allocation that a pointer points into.
    const Contents* contents = nullptr;
};

struct LaunchArgument {
    const Expr* expr = nullptr;
    const HostType* type = nullptr;
    std::vector<LaunchPart> parts;
    TensorSizes tensorSizes; ///< Of a PyTorch accessor.
};

/// What the program asks of the GPU, by the runtime's own numbers. `text` is the call that asks.
struct Preferences {
    HostValue bankSize;
    HostValue cacheConfig;
    HostValue carveOut;

    /// Lets what is asked for a kernel replace what is asked for the device.
    void overrideBy(const Preferences& asked);
};

/// A texture or surface object, or a reference that is bound.
struct HostTexture {
    std::string name;
    Span madeAt;
    bool isReference = false;
    bool isSampledAsGiven = true;
    ir::Texture texture; ///< A size that is not known is zero.
    LaunchPart memory;
};

struct HostLaunch {
    HostValue kernel; ///< Unknown if the launch goes through an unknown pointer.
    Span span;
    std::size_t site = 0; ///< The same for the launches that one chain of calls makes.
    std::array<HostValue, 3> grid;
    std::array<HostValue, 3> block;
    std::optional<std::array<HostValue, 3>> cluster;
    HostValue sharedBytes;
    std::vector<LaunchArgument> arguments;
    Standing standing;
    Preferences preferences;
    std::map<std::string, const Contents*> symbols; ///< `__constant__` and `__device__` variables.
    std::vector<HostTexture> textures;
    std::vector<std::pair<std::string, LaunchPart>> tensors; ///< That tensor maps mark, with names.
    int times = 1;
    bool standsForMany = false; ///< It stands for the rest of a loop that was too long to follow.
    bool isCalledWarmUp = false;

    /// Empty if it is not known.
    std::string kernelName() const {
        return kernel.is(HostValue::Kind::Function) ? kernel.function->name : "";
    }
};

struct Course {
    std::vector<HostLaunch> launches; ///< In order, and each distinct one once.
    bool missesLaunches = false;
    /// The last preferences that were set for each kernel, and under "" for the device.
    std::map<std::string, Preferences> lastPreferences;
    std::size_t work = 0;
    std::shared_ptr<const void> keepAlive; ///< All that the values point to.
};

/// Whether a name or a comment speaks of warming up.
bool mentionsWarmUp(std::string_view text);

struct CourseOptions {
    std::map<std::string, std::int64_t> guesses; ///< For host variables, which take them as -D.
    bool intoDeadCode = false;                   ///< Also finds the launches that are not made.
    bool contrary = false;                       ///< An unknown condition goes its less likely way.
};

} // namespace warpscope::source::host
