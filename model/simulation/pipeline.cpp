#include "model/simulation/pipeline.h"

#include <algorithm>
#include <utility>

namespace warpscope {
namespace {

constexpr int kKnownFootprintBits = 11;
// Rough ratios of host time. They decide only when sampling starts.
constexpr std::uint64_t kStepsToServe = 6;
constexpr std::uint64_t kStepsPerLine = 10;

} // namespace

Pipeline::Pipeline(const Machine& machine, int workers)
    : machine_(machine), caches_(machine, Hierarchy::Tracking::Counters), workers_(workers),
      thisRound_(machine.gpu->smCount), lastRound_(machine.gpu->smCount) {}

void Pipeline::beginLaunch(const Occupancy& occupancy) {
    drainLastRound();
    caches_.beginLaunch(occupancy);
    std::ranges::fill(workers_, Worker());
    l2Traffic_.clear();
}

inline Scheduler::Served Pipeline::serveFootprint(const Footprint& footprint,
                                                  std::uint64_t shiftBytes, std::uint32_t site,
                                                  const Issuer& issuer, Worker& worker,
                                                  std::vector<L2Access>& queue) {
    if (site >= worker.tallies.size())
        worker.tallies.resize(site + 1);
    Tally& tally = worker.tallies[site];
    tally.demand += footprint.demand;
    worker.steps += kStepsToServe + kStepsPerLine * footprint.lines.size();
    if (footprint.space != Space::Shared)
        tally.traffic.l1HitSectors += caches_.serveInSm(footprint, shiftBytes, issuer, site, queue);
    return {footprint.space == Space::Global ? footprint.lines.size() : 0, queue.size()};
}

inline Scheduler::Served Pipeline::serveInSm(WarpRequest& request, const Issuer& issuer,
                                             Worker& worker, std::vector<L2Access>& queue) {
    const std::uint32_t site = request.request.site;
    if (request.pattern == nullptr) {
        measureFootprint(machine_, request.request, worker.scratch);
        return serveFootprint(worker.scratch, 0, site, issuer, worker, queue);
    }
    if (worker.known.empty())
        worker.known.resize(std::size_t{1} << kKnownFootprintBits);
    // Interleaving spreads a local offset over lines in a way that does not repeat with the period.
    const std::uint64_t phase =
        request.request.space == Space::Local ? request.base : request.base % kFootprintPeriod;
    const LaneMask mask = request.request.mask;
    const std::uint64_t key = std::bit_cast<std::uintptr_t>(request.pattern) + (phase << 32) +
                              (std::uint64_t{site} << 44) + mask;
    KnownFootprint& known = worker.known[key * 0x9E3779B97F4A7C15 >> (64 - kKnownFootprintBits)];
    if (known.pattern != request.pattern || known.phase != phase || known.site != site ||
        known.mask != mask) {
        known.pattern = request.pattern;
        known.phase = phase;
        known.site = site;
        known.mask = mask;
        known.measuredAt = request.base;
        request.fillAddresses();
        measureFootprint(machine_, request.request, known.footprint);
    }
    return serveFootprint(known.footprint, request.base - known.measuredAt, site, issuer, worker,
                          queue);
}

void Pipeline::serve(const Request& request, const Issuer& issuer) {
    Worker& worker = workers_[0];
    measureFootprint(machine_, request, worker.scratch);
    serveFootprint(worker.scratch, 0, request.site, issuer, worker, thisRound_[0]);
    countSites();
    drain(thisRound_[0]);
}

void Pipeline::runRound(Scheduler& scheduler, const std::vector<int>& busySms,
                        const Observer& observer) {
    drainLastRound();
    std::vector<L2Access>& queue = thisRound_[0];
    for (const int sm : busySms) {
        scheduler.takeTurn(
            sm, 0, [&](WarpRequest& request, const Issuer& issuer, std::uint32_t barriersPassed) {
                const Scheduler::Served served = serveInSm(request, issuer, workers_[0], queue);
                if (observer) {
                    request.fillAddresses();
                    observer(request.request, issuer, barriersPassed);
                }
                return served;
            });
        countSites();
        drain(queue);
    }
}

void Pipeline::runRoundInParallel(Scheduler& scheduler, const std::vector<int>& busySms) {
    if (!team_)
        team_ = std::make_unique<ThreadTeam>(static_cast<int>(workers_.size()));
    countSites();
    team_->run(busySms.size() + 1, [&](std::size_t job, int worker) {
        if (job == 0) {
            for (std::vector<L2Access>& queue : lastRound_)
                drain(queue);
            return;
        }
        // Neighbouring queues share a cache line of the host, so each is filled where it is
        // private.
        const int sm = busySms[job - 1];
        std::vector<L2Access> queue = std::move(thisRound_[sm]);
        scheduler.takeTurn(sm, worker,
                           [&](WarpRequest& request, const Issuer& issuer, std::uint32_t) {
                               return serveInSm(request, issuer, workers_[worker], queue);
                           });
        thisRound_[sm] = std::move(queue);
    });
    std::swap(thisRound_, lastRound_);
    lastRoundWaits_ = true;
}

void Pipeline::countSites() {
    for (const Worker& worker : workers_)
        l2Traffic_.resize(std::max(l2Traffic_.size(), worker.tallies.size()));
}

void Pipeline::drain(std::vector<L2Access>& queue) {
    caches_.serveInL2(queue, l2Traffic_);
    queue.clear();
}

void Pipeline::drainLastRound() {
    countSites();
    if (!std::exchange(lastRoundWaits_, false))
        return;
    for (std::vector<L2Access>& queue : lastRound_)
        drain(queue);
}

std::vector<Tally> Pipeline::tallies() {
    drainLastRound();
    drain(thisRound_[0]); // Of a turn that an error cut short.
    std::vector<Tally> sums(l2Traffic_.size());
    for (std::size_t site = 0; site < sums.size(); ++site) {
        sums[site].traffic = l2Traffic_[site];
        for (const Worker& worker : workers_)
            if (site < worker.tallies.size())
                sums[site] += worker.tallies[site];
    }
    return sums;
}

std::uint64_t Pipeline::steps() const {
    std::uint64_t sum = 0;
    for (const Worker& worker : workers_)
        sum += worker.steps;
    return sum;
}

} // namespace warpscope
