#include "model/whatif/cost_probe.h"

#include "model/executor/block_executor.h"
#include "model/gpu/occupancy.h"
#include "model/memory/footprint.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

namespace warpscope {
namespace {

constexpr std::size_t kMostProbedLaunches = 8;
/// Enough for a block of a tiled product of 1024 by 1024 to reach its final store.
constexpr std::uint64_t kStepsPerProbedBlock = 3'000'000;

/// The first block is never idle, and the middle one is far from the edges.
std::set<std::uint64_t> blocksToProbe(const Dim3& grid) {
    return {0, grid.x / 2 + grid.x * (grid.y / 2 + grid.y * (grid.z / 2))};
}

class LaunchProbe {
public:
    LaunchProbe(const ir::Program& program, std::size_t launch, const ir::Code& code,
                ir::MemoryImage& image, const Machine& machine, const Control& control)
        : machine_(machine), control_(control), launch_(launch),
          context_(program, program.launches[launch], code, image,
                   {.lanesYield = machine.gpu->computeCapability >= ir::kFirstWithIndependentLanes,
                    .addSite = [this](Site site) {
                        sites_.emplace_back(std::move(site), Tally());
                        return static_cast<std::uint32_t>(sites_.size() - 1);
                    }}) {
        context_.runsApart = true;
    }

    void addTo(CostProbe& probe) {
        for (const std::uint64_t block : blocksToProbe(context_.launch.grid))
            probe.cutShort |= !finishes(block);
        for (const auto& [site, tally] : sites_)
            probe.accesses[keyOf(launch_, site, context_.program.arrays[site.array].info.name)] +=
                tally;
    }

private:
    /// Each warp runs to its next barrier before another starts, so that the budget is spent on
    /// seeing all of one warp's accesses rather than the first of every warp's.
    bool finishes(std::uint64_t block) {
        std::optional<std::uint64_t> next = block;
        ir::BlockExecutor executor(context_, 0, [&] { return std::exchange(next, std::nullopt); });
        executor.startNextBlock();
        std::vector<int> live(LaunchShape{{}, context_.launch.block}.warpsPerBlock());
        std::iota(live.begin(), live.end(), 0);
        while (!live.empty()) {
            std::vector<int> waiting;
            for (const int warp : live) {
                const WarpEvent event = runWarp(executor, warp);
                if (event == WarpEvent::Barrier)
                    waiting.push_back(warp);
                else if (event != WarpEvent::Finished)
                    return false;
            }
            live = std::move(waiting);
            if (!live.empty())
                executor.releaseBarrier();
        }
        return true;
    }

    /// Until a barrier, its end, or the end of the budget.
    WarpEvent runWarp(ir::BlockExecutor& executor, int warp) {
        WarpRequest request;
        while (executor.steps() < kStepsPerProbedBlock) {
            control_.throwIfCancelled();
            const WarpEvent event = executor.advance(warp, 0, request);
            if (event == WarpEvent::Barrier || event == WarpEvent::Finished)
                return event;
            if (event == WarpEvent::Request)
                count(request);
        }
        return WarpEvent::Yield;
    }

    void count(WarpRequest& request) {
        request.fillAddresses();
        measureFootprint(machine_, request.request, footprint_);
        sites_[request.request.site].second.demand += footprint_.demand;
    }

    const Machine& machine_;
    const Control& control_;
    std::size_t launch_;
    std::vector<std::pair<Site, Tally>> sites_;
    Footprint footprint_;
    ir::LaunchContext context_;
};

} // namespace

AccessKey keyOf(std::size_t launch, const Site& site, const std::string& array) {
    return {launch, site.range.line, array, site.op, site.range.column};
}

CostProbe probeCosts(ir::Program program, const Machine& machine, const Control& control) {
    program.launches.resize(std::min(program.launches.size(), kMostProbedLaunches));
    for (const ir::Launch& launch : program.launches)
        occupancyOf(machine, {launch.grid, launch.block, launch.kernel->staticSharedBytes,
                              launch.dynamicSharedBytes});
    // A buffer was sized for the values of the run, and other values may reach further.
    for (ir::Array& array : program.arrays) {
        if (array.info.space == Space::Global)
            array.size = ir::Array::Size::AsReached;
    }
    ir::placeArrays(program.arrays);
    const std::vector<ir::Code> codes = ir::assemble(program, ir::SliceGoal::Addresses);
    ir::MemoryImage image(program.arrays, ir::MemoryImage::Ungiven::Zeros);
    CostProbe probe;
    for (std::size_t launch = 0; launch < codes.size(); ++launch)
        LaunchProbe(program, launch, codes[launch], image, machine, control).addTo(probe);
    return probe;
}

} // namespace warpscope
