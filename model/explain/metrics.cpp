#include "model/explain/metrics.h"

#include "model/base/wording.h"
#include "model/explain/certainty.h"
#include "model/explain/time_estimate.h"
#include "model/simulation/counts/counter_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace warpscope {
namespace {

using MetricValue = std::optional<double>;
using MetricUnit = Metric::Unit;

MetricValue unlessZero(std::uint64_t count) {
    return count == 0 ? MetricValue() : static_cast<double>(count);
}

Metric transactionsIn(Space space, const char* name, const char* label) {
    return {name, label, MetricUnit::Count, Metric::Better::Lower, [space](const RunSummary& run) {
                return unlessZero(run.counters.of(space).demand.transactions);
            }};
}

Metric trafficIn(std::uint64_t Traffic::*sectors, const char* name, const char* label) {
    return {name, label, MetricUnit::Bytes, Metric::Better::Lower,
            [sectors](const RunSummary& run) {
                return unlessZero(run.counters.total().traffic.*sectors * kSectorBytes);
            }};
}

std::vector<Metric> demandMetrics() {
    using enum Metric::Better;
    return {
        {"cost", "Cost over the ideal", MetricUnit::Factor, Lower,
         [](const RunSummary& run) {
             const Demand demand = run.counters.total().demand;
             return quotientOf(demand.transactions, demand.idealTransactions);
         }},
        {"requests", "Requests", MetricUnit::Count, Lower,
         [](const RunSummary& run) { return unlessZero(run.counters.total().demand.requests); }},
        {"transactions_per_request", "Transactions per request", MetricUnit::Ratio, Lower,
         [](const RunSummary& run) {
             const Demand demand = run.counters.total().demand;
             return quotientOf(demand.transactions, demand.requests);
         }},
        transactionsIn(Space::Global, "global.transactions", "Global transactions"),
        transactionsIn(Space::Local, "local.transactions", "Local transactions"),
        transactionsIn(Space::Shared, "shared.wavefronts", "Shared wavefronts"),
        transactionsIn(Space::Constant, "constant.transactions", "Constant transactions"),
        transactionsIn(Space::Texture, "texture.sectors", "Texture sectors"),
        transactionsIn(Space::Surface, "surface.sectors", "Surface sectors"),
        transactionsIn(Space::Bulk, "bulk.sectors", "Bulk copy sectors"),
        transactionsIn(Space::Cluster, "cluster.sectors", "Sectors between blocks"),
        transactionsIn(Space::Tensor, "tensor.wavefronts", "Tensor core wavefronts"),
        {"efficiency", "Bytes used of bytes moved", MetricUnit::Share, Higher,
         [](const RunSummary& run) {
             const Demand demand = cachedTally(run.counters).demand;
             return quotientOf(demand.distinctBytes, demand.movedBytes);
         }},
    };
}

std::vector<Metric> trafficMetrics() {
    using enum Metric::Better;
    return {
        {"l1.hit_rate", "L1 hit rate", MetricUnit::Share, Higher,
         [](const RunSummary& run) {
             const Tally loads = cachedLoads(run.counters);
             return quotientOf(loads.traffic.l1HitSectors, loads.demand.sectors);
         }},
        trafficIn(&Traffic::l2ReadSectors, "l2.read.bytes", "Read from L2"),
        trafficIn(&Traffic::l2WriteSectors, "l2.write.bytes", "Written to L2"),
        {"l2.hit_rate", "L2 read hit rate", MetricUnit::Share, Higher,
         [](const RunSummary& run) {
             const Traffic traffic = run.counters.total().traffic;
             return quotientOf(traffic.l2ReadHitSectors, traffic.l2ReadSectors);
         }},
        trafficIn(&Traffic::dramReadSectors, "dram.read.bytes", "Read from DRAM"),
        trafficIn(&Traffic::dramWriteSectors, "dram.write.bytes", "Written to DRAM"),
    };
}

std::vector<Metric> priceMetrics() {
    using enum Metric::Better;
    return {
        {"shared_bytes", "Shared memory a block", MetricUnit::Bytes, Lower,
         [](const RunSummary& run) { return unlessZero(run.sharedBytes); }},
        {"occupancy", "Occupancy", MetricUnit::Share, Higher,
         [](const RunSummary& run) { return run.occupancy > 0 ? run.occupancy : MetricValue(); }},
        {"seconds", "Estimated time", MetricUnit::Seconds, Lower,
         [](const RunSummary& run) { return run.seconds > 0 ? run.seconds : MetricValue(); }},
        {"bandwidth", "Estimated useful bandwidth", MetricUnit::BytesPerSecond, Higher,
         [](const RunSummary& run) {
             const Tally global = run.counters.where(
                 [](const AccessKind& kind) { return memoryOf(kind.space) == Space::Global; });
             const auto bytes = unlessZero(global.demand.distinctBytes);
             return bytes && run.seconds > 0 ? *bytes / run.seconds : MetricValue();
         }},
    };
}

} // namespace

std::optional<double> quotientOf(std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? MetricValue() : static_cast<double>(part) / static_cast<double>(whole);
}

Tally cachedTally(const Counters& counters) {
    return counters.where(
        [](const AccessKind& kind) { return movesSectors(kind.space) && kind.op != Op::Prefetch; });
}

Tally cachedLoads(const Counters& counters) {
    return counters.where(
        [](const AccessKind& kind) { return meetsL1(kind.space) && kind.op == Op::Load; });
}

RunSummary summaryOf(const Run& run) {
    RunSummary summary{run.report.counters()};
    summary.sampled = run.report.sampled();
    summary.complete = run.complete();
    summary.assumed = describe(decidingAssumptions(run));
    if (summary.complete) {
        const TimeEstimate estimate = estimateTime(run.machine, run.report);
        summary.seconds = estimate.seconds;
        summary.bottleneck = estimate.limit();
    }
    for (const LaunchReport& launch : run.report.launches) {
        summary.sharedBytes = std::max(summary.sharedBytes, launch.shape.staticSharedBytes +
                                                                launch.shape.dynamicSharedBytes);
        const double occupancy = 1.0 * launch.occupancy.warpsPerSm / run.machine.gpu->maxWarpsPerSm;
        summary.occupancy =
            summary.occupancy > 0 ? std::min(summary.occupancy, occupancy) : occupancy;
    }
    return summary;
}

const std::vector<Metric>& metrics() {
    static const std::vector<Metric> all = [] {
        std::vector<Metric> joined;
        for (const std::vector<Metric>& part : {demandMetrics(), trafficMetrics(), priceMetrics()})
            joined.insert(joined.end(), part.begin(), part.end());
        return joined;
    }();
    return all;
}

std::vector<std::string> everyCounterName() {
    // Counters that are zero have no entry, so each gets a count here.
    Tally ones;
    for (const auto field : Demand::kFields)
        ones.demand.*field = 1;
    for (const auto field : Traffic::kFields)
        ones.traffic.*field = 1;
    Counters all;
    for (const AccessKind& kind : kAccessKinds)
        all.of(kind.space, kind.op) = ones;
    std::vector<std::string> names;
    for (const auto& [name, count] : namedCounters(all))
        names.push_back(name);
    return names;
}

Metric findMetric(std::string_view name) {
    std::string choices;
    for (const Metric& metric : metrics()) {
        if (metric.name == name)
            return metric;
        choices += metric.name + ", ";
    }
    if (std::ranges::count(everyCounterName(), name) == 0) {
        throw InputError(fmt::format("there is no metric '{}': choose {}or a counter such as "
                                     "global.load.sectors",
                                     clipped(name, 40), choices));
    }
    const std::string counter(name);
    const bool hits = counter.find("hit_") != std::string::npos;
    return {counter, counter, MetricUnit::Count,
            hits ? Metric::Better::Higher : Metric::Better::Lower,
            [counter](const RunSummary& run) {
                return MetricValue(static_cast<double>(namedCounters(run.counters)[counter]));
            }};
}

std::string formatMetric(Metric::Unit unit, double value) {
    switch (unit) {
    case MetricUnit::Count:
        return formatCount(std::llround(value));
    case MetricUnit::Ratio:
        return fmt::format("{:g}", std::round(value * 100) / 100);
    case MetricUnit::Factor:
        return formatFactor(value);
    case MetricUnit::Bytes:
        return formatBytes(std::llround(value));
    case MetricUnit::Share:
        return formatPercent(value);
    case MetricUnit::Seconds:
        return formatSeconds(value);
    case MetricUnit::BytesPerSecond:
        return value < 100e9 ? fmt::format("{:.3g} GB/s", value / 1e9)
                             : formatCount(std::llround(value / 1e9)) + " GB/s";
    }
    return {};
}

std::string formatMetric(const Metric& metric, std::optional<double> value) {
    return value ? formatMetric(metric.unit, *value) : "–";
}

std::string formatChange(double before, double after) {
    if (before == after)
        return {};
    if (before == 0)
        return "new";
    if (after >= 2 * before)
        return formatFactor(after / before);
    const double share = std::abs(after - before) / before;
    return (after > before ? "+" : "−") + (share < 0.001 ? "<0.1%" : formatPercent(share));
}

bool MetricChange::changed() const {
    return before.value_or(0) != after.value_or(0);
}

bool MetricChange::improved() const {
    return changed() &&
           (after.value_or(0) < before.value_or(0)) == (metric->better == Metric::Better::Lower);
}

std::string MetricChange::difference() const {
    if (metric->unit != MetricUnit::Share || !changed())
        return formatChange(before.value_or(0), after.value_or(0));
    if (!before || !after)
        return {};
    return fmt::format("{}{:.3g} pt", *after > *before ? "+" : "−",
                       std::round(std::abs(*after - *before) * 1000) / 10);
}

std::vector<MetricChange> changesBetween(const RunSummary& before, const RunSummary& after) {
    std::vector<MetricChange> changes;
    for (const Metric& metric : metrics()) {
        const MetricChange change{&metric, metric.of(before), metric.of(after)};
        if (change.before || change.after)
            changes.push_back(change);
    }
    return changes;
}

} // namespace warpscope
