#include "model/launch/lowered_launches.h"

#include "model/cuda/lowering/kernel.h"
#include "model/launch/assume/guesser.h"
#include "model/launch/assume/missing_declarations.h"

namespace warpscope::source {
namespace {

/// Without a launch to size them, the kernel's `extern __shared__` arrays grow as they are reached.
void sizeSharedArraysByUse(Context& c) {
    for (const Placement& placement : c.storage.placements) {
        if (ir::Array& array = c.memory.arrays[placement.array];
            array.size == ir::Array::Size::DynamicShared) {
            array.size = ir::Array::Size::AsReached;
            array.externShared = true;
        }
    }
}

/// With `studiesNames`, a kernel that has unknown names is lowered only to choose their values, and
/// nothing is returned.
std::optional<LoweredLaunches> attemptLaunches(SourceUnit& unit,
                                               std::span<const assume::MadeUpDeclaration> madeUp,
                                               bool studiesNames) {
    LoweredLaunches lowered{std::make_unique<Context>(unit)};
    Context& c = *lowered.context;
    std::vector<ResolvedLaunch> launches = resolveLaunches(c);
    std::vector<std::string> names;
    names.reserve(launches.size());
    for (const ResolvedLaunch& launch : launches)
        names.push_back(launch.kernel.function->declarator->name.text);
    assume::recordDeclarations(unit, madeUp, std::move(names));
    lowered.bufferCount = c.memory.arrays.size();
    lowered.beforeLowering = unit.inputs.mark();
    std::map<std::pair<const Function*, std::string>, std::shared_ptr<const ir::Kernel>> kernels;
    if (studiesNames)
        c.unknowns.openNames.emplace();
    for (ResolvedLaunch& resolved : launches) {
        PlannedLaunch& planned = lowered.launches.emplace_back(std::move(resolved.planned));
        std::shared_ptr<const ir::Kernel>& kernel =
            kernels[{resolved.kernel.function, planned.kernel.name}];
        try {
            if (kernel == nullptr && !lowered.failure) {
                ir::Kernel code = lowerKernel(c, resolved.kernel);
                code.name = planned.kernel.name;
                kernel = std::make_shared<const ir::Kernel>(std::move(code));
                if (!planned.sharedBytesKnown)
                    sizeSharedArraysByUse(c);
            }
        } catch (const InputError& error) {
            lowered.failure = error;
        }
        planned.launch.kernel = kernel;
        if (!studiesNames || c.unknowns.openNames->empty())
            continue;
        // Lowering fails if one of the names must be a constant. Their spelling decides then.
        if (kernel != nullptr)
            assume::Guesser(unit, c.memory.arrays, {}).assumeNames(planned, *c.unknowns.openNames);
        return std::nullopt;
    }
    c.unknowns.openNames.reset();
    return lowered;
}

} // namespace

LoweredLaunches lowerLaunches(SourceUnit& unit) {
    const std::vector<assume::MadeUpDeclaration> madeUp = assume::declareMissingNames(unit);
    const Inputs::Mark start = unit.inputs.mark();
    if (std::optional<LoweredLaunches> lowered = attemptLaunches(unit, madeUp, true))
        return std::move(*lowered);
    unit.inputs.takeBack(start);
    unit.arraysOfParameters.clear();
    return *attemptLaunches(unit, madeUp, false);
}

} // namespace warpscope::source
