#include "model/simulation/sampling/lone_sm.h"

namespace warpscope {

LoneSm::Result LoneSm::run(std::span<const std::uint64_t> blocks, double mostSteps, bool keepsL1) {
    ir::LaunchContext& context = launch_.context;
    const ir::ApartFromLaunch apart(context);
    if (!keepsL1)
        pipeline_.beginLaunch(launch_.report.occupancy);
    const auto workSoFar = [&] {
        BlockWork work = BlockWork::of(context.effort());
        work.steps += static_cast<double>(pipeline_.steps());
        return work;
    };
    const BlockWork before = workSoFar();
    const Tallies earlier = pipeline_.tallies();

    std::size_t started = 0;
    Scheduler scheduler(launch_.machine.scheduler, 1, launch_.report.occupancy.blocksPerSm,
                        launch_.report.shape.warpsPerBlock(), [&](int sm) {
                            return std::make_unique<ir::BlockExecutor>(context, sm, [&] {
                                return started < blocks.size() ? std::optional(blocks[started++])
                                                               : std::nullopt;
                            });
                        });
    Result result;
    for (const std::vector<int>* busy = &scheduler.dealBlocks(); !busy->empty() && !result.cutShort;
         busy = &scheduler.dealBlocks()) {
        launch_.control.throwIfCancelled();
        pipeline_.runRound(scheduler, *busy, {});
        const double steps = workSoFar().steps - before.steps;
        result.cutShort = steps > mostSteps;
        if (blocks.size() == 1 && steps > LoopWatch::kStepsBeforeFirstLook)
            launch_.loops.checkThatBlockEnds(blocks.front());
    }
    result.tallies = plusScaled(pipeline_.tallies(), earlier, -1);
    result.work = workSoFar();
    result.work.add(before, -1);
    return result;
}

} // namespace warpscope
