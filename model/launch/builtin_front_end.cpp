#include "model/launch/builtin_front_end.h"

#include "model/cuda/lowering/kernel.h"
#include "model/launch/launch_plan.h"
#include "model/launch/planner.h"

namespace warpscope {
namespace {

/// Without a launch to size them, the kernel's `extern __shared__` arrays grow as they are reached.
void sizeSharedArraysByUse(source::Context& c) {
    for (const source::Placement& placement : c.storage.placements)
        if (c.arrays[placement.array].size == ir::Array::Size::DynamicShared)
            c.arrays[placement.array].size = ir::Array::Size::AsReached;
}

} // namespace

Translation translateAsWritten(const Scenario& scenario, const Machine& machine,
                               Diagnostics& diagnostics, const Control& control) {
    source::SourceUnit unit(scenario, diagnostics, control);
    unit.readCode(machine);
    source::Context c(unit);
    ir::Program program;
    std::map<std::pair<const source::Function*, std::string>, std::shared_ptr<const ir::Kernel>>
        kernels;
    for (source::ResolvedLaunch& resolved : source::resolveLaunches(c)) {
        source::PlannedLaunch& planned = resolved.planned;
        std::shared_ptr<const ir::Kernel>& kernel =
            kernels[{resolved.kernel.function, planned.kernel.name}];
        if (kernel == nullptr) {
            ir::Kernel lowered = source::lowerKernel(c, resolved.kernel);
            lowered.name = planned.kernel.name;
            kernel = std::make_shared<const ir::Kernel>(std::move(lowered));
            if (!planned.sharedBytesKnown)
                sizeSharedArraysByUse(c);
        }
        planned.launch.kernel = kernel;
        program.launches.push_back(std::move(planned.launch));
    }
    program.arrays = std::move(c.arrays);
    return source::finishTranslation(unit, std::move(program));
}

} // namespace warpscope
