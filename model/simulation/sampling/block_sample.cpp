#include "model/simulation/sampling/block_sample.h"

#include "model/base/rounding.h"
#include "model/executor/block_executor.h"
#include "model/simulation/order/pipeline.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

namespace warpscope {
namespace {

constexpr std::uint64_t kMaxSampledBlocks = 4096;
/// A search with less to spend on each candidate cannot afford a long block from every edge. It
/// compares like with like, so the middle block of a large grid will do.
constexpr std::uint64_t kLeastStepsForEdges = 5'000'000;
constexpr std::uint64_t kFewestBlocksWithThinEdges = 256;

/// Adds `factor` times the figures of one tally to another.
template <typename Figures>
void addScaled(Figures& total, const Figures& more, double factor) {
    for (const auto field : Figures::kFields)
        total.*field += std::llround(static_cast<double>(more.*field) * factor);
}

template <typename Figures>
Figures difference(Figures later, const Figures& earlier) {
    for (const auto field : Figures::kFields)
        later.*field -= std::min(later.*field, earlier.*field);
    return later;
}

double ratioOf(std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// A box of blocks, and the sums over those that were run.
struct Region {
    std::array<std::uint64_t, 3> corner{};
    std::array<std::uint64_t, 3> sides{};
    std::uint64_t picks = 0;
    std::vector<Tally> tallies;
    ir::Effort effort;
    double transactions = 0;
    double squaredTransactions = 0;

    std::uint64_t size() const { return sides[0] * sides[1] * sides[2]; }

    std::uint64_t nextBlock(const Dim3& grid) const {
        // A stride near the golden section that shares no factor with the size visits each block
        // once.
        auto stride =
            static_cast<std::uint64_t>(static_cast<double>(size()) * 0.6180339887498949) | 1;
        while (std::gcd(stride, size()) != 1)
            stride += 2;
        std::uint64_t place = size() / 2;
        for (std::uint64_t pick = 0; pick < picks; ++pick)
            place = (place + stride) % size();
        const Dim3 at = Dim3{sides[0], sides[1], sides[2]}.coordinatesOf(place);
        return corner[0] + at.x + grid.x * (corner[1] + at.y + grid.y * (corner[2] + at.z));
    }

    /// Of the estimate of the region's transactions.
    double variance() const {
        const auto count = static_cast<double>(picks);
        const auto all = static_cast<double>(size());
        const double spread =
            picks < 2 ? 0
                      : (squaredTransactions - transactions * transactions / count) / (count - 1);
        return std::max(0.0, spread) * all * (all - count) / count;
    }
};

std::vector<Region> regionsOf(const Dim3& grid) {
    std::vector<Region> regions(1);
    const std::array lengths{grid.x, grid.y, grid.z};
    for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
        const std::array<std::uint64_t, 4> cuts{0, 1, std::max<std::uint64_t>(lengths[axis] - 1, 1),
                                                lengths[axis]};
        std::vector<Region> parts;
        for (Region region : regions) {
            for (std::size_t part = 0; part + 1 < cuts.size(); ++part) {
                region.corner[axis] = cuts[part];
                region.sides[axis] = cuts[part + 1] - cuts[part];
                if (region.sides[axis] > 0)
                    parts.push_back(region);
            }
        }
        regions = std::move(parts);
    }
    return regions;
}

/// Runs blocks one at a time on one SM, with caches of its own.
class BlockRunner {
public:
    BlockRunner(ir::LaunchContext& context, const Machine& machine, const Occupancy& occupancy,
                const Control& control)
        : context_(context), machine_(machine), control_(control), pipeline_(machine, 1) {
        pipeline_.beginLaunch(occupancy);
    }

    void run(std::uint64_t block, Region& region) {
        const ir::Effort before = context_.effort();
        const std::uint64_t stepsBefore = pipeline_.steps();
        std::optional<std::uint64_t> next = block;
        Scheduler scheduler(machine_.scheduler, 1, 1,
                            LaunchShape{{}, context_.launch.block}.warpsPerBlock(), [&](int sm) {
                                return std::make_unique<ir::BlockExecutor>(context_, sm, [&] {
                                    return std::exchange(next, std::nullopt);
                                });
                            });
        for (const std::vector<int>* busy = &scheduler.dealBlocks(); !busy->empty();
             busy = &scheduler.dealBlocks()) {
            control_.throwIfCancelled();
            pipeline_.runRound(scheduler, *busy, {});
        }
        addScaled(region.effort, difference(context_.effort(), before), 1);
        region.effort.steps += pipeline_.steps() - stepsBefore;
        addTallies(region);
        ++region.picks;
    }

private:
    void addTallies(Region& region) {
        std::vector<Tally> now = pipeline_.tallies();
        earlier_.resize(now.size());
        region.tallies.resize(now.size());
        double transactions = 0;
        for (std::size_t site = 0; site < now.size(); ++site) {
            const Tally added{difference(now[site].demand, earlier_[site].demand),
                              difference(now[site].traffic, earlier_[site].traffic)};
            region.tallies[site] += added;
            transactions += static_cast<double>(added.demand.transactions);
        }
        region.transactions += transactions;
        region.squaredTransactions += transactions * transactions;
        earlier_ = std::move(now);
    }

    ir::LaunchContext& context_;
    const Machine& machine_;
    const Control& control_;
    Pipeline pipeline_;
    std::vector<Tally> earlier_;
};

LaunchEstimate estimateFrom(const std::vector<Region>& regions) {
    LaunchEstimate estimate;
    double transactions = 0;
    double variance = 0;
    for (const Region& region : regions) {
        const double factor = ratioOf(region.size(), region.picks);
        estimate.tallies.resize(std::max(estimate.tallies.size(), region.tallies.size()));
        for (std::size_t site = 0; site < region.tallies.size(); ++site) {
            addScaled(estimate.tallies[site].demand, region.tallies[site].demand, factor);
            addScaled(estimate.tallies[site].traffic, region.tallies[site].traffic, factor);
            estimate.requestsRun += region.tallies[site].demand.requests;
        }
        estimate.instructions += factor * static_cast<double>(region.effort.instructions);
        estimate.flops += factor * static_cast<double>(region.effort.flops);
        estimate.barriers += factor * static_cast<double>(region.effort.barriers);
        estimate.steps += factor * static_cast<double>(region.effort.steps);
        transactions += factor * region.transactions;
        variance += region.variance();
    }
    estimate.relativeError = transactions > 0 ? std::sqrt(variance) / transactions : 0;
    return estimate;
}

} // namespace

LaunchEstimate sampleBlocks(ir::LaunchContext& context, const Machine& machine,
                            const Occupancy& occupancy, std::uint64_t stepBudget,
                            const Control& control) {
    std::vector<Region> regions = regionsOf(context.launch.grid);
    BlockRunner runner(context, machine, occupancy, control);
    if (const Dim3& grid = context.launch.grid;
        stepBudget < kLeastStepsForEdges && grid.count() >= kFewestBlocksWithThinEdges) {
        Region whole{.sides = {grid.x, grid.y, grid.z}};
        runner.run(whole.nextBlock(grid), whole);
        if (whole.effort.steps * regions.size() > 2 * stepBudget)
            return estimateFrom({whole});
    }
    std::uint64_t steps = 0;
    for (std::uint64_t picks = 0; picks < std::min(kMaxSampledBlocks, context.launch.grid.count());
         ++picks) {
        if (picks >= regions.size() && steps >= stepBudget)
            break;
        // The region where each pick stands for the most blocks.
        Region& region = picks < regions.size()
                             ? regions[picks]
                             : *std::ranges::max_element(regions, {}, [](const Region& each) {
                                   return ratioOf(each.size(), each.picks);
                               });
        steps -= region.effort.steps;
        runner.run(region.nextBlock(context.launch.grid), region);
        steps += region.effort.steps;
    }
    return estimateFrom(regions);
}

void runBlockAlone(ir::LaunchContext& context, const Machine& machine, const Occupancy& occupancy,
                   std::uint64_t block, const Control& control) {
    Region unused;
    BlockRunner(context, machine, occupancy, control).run(block, unused);
}

void extrapolate(LaunchReport& launch, const std::vector<Tally>& halfway,
                 const LaunchEstimate& estimate) {
    for (std::size_t site = 0; site < std::min(launch.sites.size(), estimate.tallies.size());
         ++site) {
        Tally& tally = launch.sites[site].tally;
        const Tally& whole = estimate.tallies[site];
        if (whole.demand.requests <= tally.demand.requests)
            continue;
        const Tally early = site < halfway.size() ? halfway[site] : Tally();
        Tally pattern{difference(tally.demand, early.demand),
                      difference(tally.traffic, early.traffic)};
        if (pattern.demand.requests == 0)
            pattern = tally.demand.requests > 0 ? tally : whole;
        const Demand rest = difference(whole.demand, tally.demand);
        addScaled(tally.traffic, pattern.traffic,
                  pattern.demand.sectors > 0 ? ratioOf(rest.sectors, pattern.demand.sectors)
                                             : ratioOf(rest.requests, pattern.demand.requests));
        tally.demand = whole.demand;
    }
}

void limitDramReads(LaunchReport& launch, const std::vector<ArrayInfo>& arrays,
                    std::uint64_t l2Bytes) {
    std::map<int, std::uint64_t> readSectors;
    for (const auto& [site, tally] : launch.sites)
        if (site.space == Space::Global)
            readSectors[site.array] += tally.traffic.dramReadSectors;
    std::uint64_t totalBytes = 0;
    for (const auto& [array, sectors] : readSectors)
        totalBytes += arrays[array].bytes;
    if (totalBytes > l2Bytes)
        return;
    for (auto& [site, tally] : launch.sites) {
        if (site.space != Space::Global)
            continue;
        const double share =
            ratioOf(dividedUp(arrays[site.array].bytes, kSectorBytes), readSectors[site.array]);
        if (share >= 1)
            continue;
        Traffic& traffic = tally.traffic;
        const auto misses = static_cast<double>(
            traffic.l2ReadSectors - std::min(traffic.l2ReadSectors, traffic.l2ReadHitSectors));
        traffic.dramReadSectors =
            std::llround(static_cast<double>(traffic.dramReadSectors) * share);
        traffic.l2ReadHitSectors = traffic.l2ReadSectors - std::llround(misses * share);
    }
}

} // namespace warpscope
