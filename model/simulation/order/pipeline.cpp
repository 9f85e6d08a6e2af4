#include "model/simulation/order/pipeline.h"

#include <algorithm>
#include <utility>

namespace warpscope {
namespace {

constexpr int kKnownRequestBits = 11;
/// By the time that so many are queued, the tags of the first have reached the host's cache.
constexpr std::size_t kLinesPerBatch = 64;
// Rough ratios of host time. They decide only when sampling starts.
constexpr std::uint64_t kStepsToServe = 6;
constexpr std::uint64_t kStepsPerLine = 10;

} // namespace

Pipeline::Pipeline(const Machine& machine, int workers)
    : machine_(machine), caches_(machine, Hierarchy::Tracking::Counters), workers_(workers),
      thisRound_(machine.gpu->smCount), lastRound_(machine.gpu->smCount) {}

void Pipeline::beginLaunch(const Occupancy& occupancy) {
    catchUp();
    caches_.beginLaunch(occupancy);
    for (Worker& worker : workers_)
        worker.beginLaunch();
    l2Traffic_.clear();
}

std::uint64_t Pipeline::stepsToServe(const Footprint& footprint) {
    return kStepsToServe + kStepsPerLine * footprint.lines.size();
}

void Pipeline::settle(KnownRequest& known, Worker& worker) {
    for (const auto field : Demand::kFields)
        worker.demands[known.site].*field += known.uses * (known.demand.*field);
    known.uses = 0;
}

WARPSCOPE_NOT_INLINED void Pipeline::measure(const Request& request, KnownRequest& known,
                                             Worker& worker) const {
    if (request.site >= worker.traffic.size()) {
        worker.demands.resize(request.site + 1);
        worker.traffic.resize(request.site + 1);
    }
    Footprint& footprint = worker.footprint;
    measureFootprint(machine_, request, footprint);
    caches_.plan(footprint, request.site, known.route);
    known.site = request.site;
    known.mask = request.mask;
    known.demand = footprint.demand;
    known.steps = stepsToServe(footprint);
    known.globalLines = footprint.space == Space::Global ? footprint.lines.size() : 0;
}

WARPSCOPE_NOT_INLINED void Pipeline::learn(WarpRequest& request, std::uint64_t phase,
                                           KnownRequest& known, Worker& worker) const {
    if (known.pattern == nullptr)
        worker.inUse.push_back(&known);
    else
        settle(known, worker);
    known.pattern = request.pattern;
    known.phase = phase;
    known.measuredAt = request.base;
    request.fillAddresses();
    measure(request.request, known, worker);
}

inline Scheduler::Served Pipeline::serveKnown(const KnownRequest& known, std::uint64_t shiftBytes,
                                              const Issuer& issuer, Worker& worker,
                                              LineQueue& forL2) {
    worker.steps += known.steps;
    if (known.route.lines.empty())
        return {};
    caches_.enqueue(known.route, shiftBytes, issuer, worker.forSm);
    if (worker.forSm.size() < worker.linesThatMayWait)
        return {known.globalLines};
    caches_.serveInSm(worker.forSm, worker.traffic, forL2);
    // Lines wait only while they could not end the turn, so waiting changes no order.
    const std::size_t limit = machine_.gpu->order.l2LinesPerTurn;
    const std::size_t sent = std::min<std::uint64_t>(forL2.everAdded() - worker.turnStart, limit);
    worker.linesThatMayWait =
        std::min(kLinesPerBatch, (limit - sent) / Hierarchy::kMostSentDownPerLine);
    return {known.globalLines, sent};
}

inline const Pipeline::KnownRequest& Pipeline::recognise(WarpRequest& request,
                                                         Worker& worker) const {
    if (request.pattern == nullptr) {
        request.base = 0;
        return measureAfresh(request.request, worker);
    }
    // Interleaving spreads a local offset over lines in a way that does not repeat with the period.
    const std::uint64_t phase =
        request.request.space == Space::Local ? request.base : request.base % kFootprintPeriod;
    const std::uint32_t site = request.request.site;
    const LaneMask mask = request.request.mask;
    const std::uint64_t key = std::bit_cast<std::uintptr_t>(request.pattern) + (phase << 32) +
                              (std::uint64_t{site} << 44) + mask;
    KnownRequest& known = worker.known[scrambled(key) >> (64 - kKnownRequestBits)];
    if (known.pattern != request.pattern || known.phase != phase || known.site != site ||
        known.mask != mask) [[unlikely]]
        learn(request, phase, known, worker);
    ++known.uses;
    return known;
}

WARPSCOPE_NOT_INLINED const Pipeline::KnownRequest& Pipeline::measureAfresh(const Request& request,
                                                                            Worker& worker) const {
    measure(request, worker.scratch, worker);
    worker.demands[request.site] += worker.scratch.demand;
    return worker.scratch;
}

Scheduler::Served Pipeline::serveLogged(const Request& request, const KnownRequest& known,
                                        std::uint64_t shiftBytes, const Issuer& issuer,
                                        LineQueue& forL2, ServedLog& log) {
    const std::size_t before = forL2.size();
    workers_[0].linesThatMayWait = 0;
    const Scheduler::Served served = serveKnown(known, shiftBytes, issuer, workers_[0], forL2);
    log.addRequest(request, issuer, known.demand, known.route, shiftBytes,
                   forL2.lines().subspan(before));
    waitingLog_ = &log;
    return served;
}

void Pipeline::Worker::beginLaunch() {
    for (KnownRequest* stale : inUse)
        *stale = {};
    inUse.clear();
    forSm.clear();
    demands.clear();
    traffic.clear();
    steps = 0;
}

void Pipeline::Worker::beginTurn(const LineQueue& forL2) {
    turnStart = forL2.everAdded();
    linesThatMayWait = kLinesPerBatch;
}

void Pipeline::serve(const Request& request, const Issuer& issuer) {
    workers_[0].beginTurn(forL2_);
    serveKnown(measureAfresh(request, workers_[0]), 0, issuer, workers_[0], forL2_);
    if (forL2_.size() >= kLinesPerBatch)
        serveInL2(forL2_);
}

void Pipeline::serve(const Request& request, const Issuer& issuer, ServedLog& log) {
    catchUp();
    workers_[0].beginTurn(forL2_);
    serveLogged(request, measureAfresh(request, workers_[0]), 0, issuer, forL2_, log);
    serveLoggedLinesInL2(forL2_);
}

void Pipeline::takeLoggedTurn(Scheduler& scheduler, LineQueue& forL2, const Observer& observer,
                              ServedLog& log) {
    Worker& worker = workers_[0];
    worker.known.resize(std::size_t{1} << kKnownRequestBits);
    worker.beginTurn(forL2);
    scheduler.takeTurn(
        0, 0, [&](WarpRequest& request, const Issuer& issuer, std::uint32_t barriersPassed) {
            const KnownRequest& known = recognise(request, worker);
            const Scheduler::Served served = serveLogged(
                request.request, known, request.base - known.measuredAt, issuer, forL2, log);
            log.entries.back().barriersPassed = barriersPassed;
            if (observer) {
                request.fillAddresses();
                observer(request.request, issuer, barriersPassed);
            }
            return served;
        });
}

/// One at a time, so that each line's traffic is known.
void Pipeline::serveLoggedLinesInL2(LineQueue& forL2) {
    ServedLog* log = std::exchange(waitingLog_, nullptr);
    if (log == nullptr)
        return;
    countSites();
    for (LineAccess line : forL2.lines()) {
        Traffic& account = l2Traffic_[std::exchange(line.account, 0)];
        Traffic traffic;
        oneLine_.push(line);
        caches_.serveInL2(oneLine_, {&traffic, 1});
        account += traffic;
        log->addServiceInL2(traffic);
    }
    forL2.clear();
}

WARPSCOPE_INLINE_CALLEES void Pipeline::takeTurn(Scheduler& scheduler, int sm, int workerNumber,
                                                 LineQueue& forL2, const Observer& observer) {
    Worker& worker = workers_[workerNumber];
    worker.known.resize(std::size_t{1} << kKnownRequestBits);
    worker.beginTurn(forL2);
    scheduler.takeTurn(
        sm, workerNumber,
        [&](WarpRequest& request, const Issuer& issuer, std::uint32_t barriersPassed) {
            const KnownRequest& known = recognise(request, worker);
            const Scheduler::Served served =
                serveKnown(known, request.base - known.measuredAt, issuer, worker, forL2);
            if (observer) [[unlikely]] {
                request.fillAddresses();
                observer(request.request, Issuer(issuer), barriersPassed);
            }
            return served;
        });
    caches_.serveInSm(worker.forSm, worker.traffic, forL2);
}

void Pipeline::runRound(Scheduler& scheduler, const std::vector<int>& busySms,
                        const Observer& observer, ServedLog* log) {
    catchUp();
    for (const int sm : busySms) {
        if (sm == 0 && log != nullptr)
            takeLoggedTurn(scheduler, forL2_, observer, *log);
        else
            takeTurn(scheduler, sm, 0, forL2_, observer);
        serveLoggedLinesInL2(forL2_);
        serveInL2(forL2_);
    }
}

void Pipeline::runRoundInParallel(Scheduler& scheduler, const std::vector<int>& busySms,
                                  ServedLog* log) {
    if (!team_)
        team_ = std::make_unique<ThreadTeam>(static_cast<int>(workers_.size()));
    serveLoggedLinesInL2(lastRound_[0]);
    if (log != nullptr)
        takeLoggedTurn(scheduler, thisRound_[0], {}, *log);
    countSites();
    team_->run(busySms.size() + 1, [&](std::size_t job, int worker) {
        if (job == 0) {
            for (LineQueue& forL2 : lastRound_)
                caches_.serveInL2(forL2, l2Traffic_);
            return;
        }
        const int sm = busySms[job - 1];
        if (sm != 0 || log == nullptr)
            takeTurn(scheduler, sm, worker, thisRound_[sm], {});
    });
    std::swap(thisRound_, lastRound_);
    lastRoundWaits_ = true;
}

void Pipeline::countSites() {
    for (const Worker& worker : workers_)
        l2Traffic_.resize(std::max(l2Traffic_.size(), worker.traffic.size()));
}

void Pipeline::serveInL2(LineQueue& forL2) {
    countSites();
    caches_.serveInL2(forL2, l2Traffic_);
}

void Pipeline::catchUp() {
    if (std::exchange(lastRoundWaits_, false)) {
        serveLoggedLinesInL2(lastRound_[0]);
        for (LineQueue& forL2 : lastRound_)
            serveInL2(forL2);
    }
    caches_.serveInSm(workers_[0].forSm, workers_[0].traffic, forL2_);
    serveInL2(forL2_);
}

void Pipeline::takeCachesOf(Pipeline& other) {
    catchUp();
    other.catchUp();
    caches_ = other.caches_;
}

void Pipeline::replayInL2(LineQueue& lines) {
    catchUp();
    Traffic uncounted;
    for (LineAccess& line : lines.lines())
        line.account = 0;
    caches_.serveInL2(lines, {&uncounted, 1});
}

std::vector<Tally> Pipeline::tallies() {
    catchUp();
    for (Worker& worker : workers_)
        for (KnownRequest* known : worker.inUse)
            if (known->uses != 0)
                settle(*known, worker);
    std::vector<Tally> sums(l2Traffic_.size());
    for (std::size_t site = 0; site < sums.size(); ++site) {
        sums[site].traffic = l2Traffic_[site];
        for (const Worker& worker : workers_)
            if (site < worker.traffic.size())
                sums[site] += {worker.demands[site], worker.traffic[site]};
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
