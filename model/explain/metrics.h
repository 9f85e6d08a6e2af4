#pragma once

// The figures that comparisons list, sweeps plot and advice quotes.

#include "model/simulation/simulate.h"

namespace warpscope {

/// All requests that move sectors of global or local memory.
Tally cachedTally(const Counters& counters);
/// The loads among them that can hit in L1.
Tally cachedLoads(const Counters& counters);

/// What is kept of a run when there are many.
struct RunSummary {
    Counters counters;
    double seconds = 0; ///< Estimated. An incomplete run has neither a time nor a bottleneck.
    std::string bottleneck;
    std::uint64_t sharedBytes = 0; ///< Per block, of the launch that takes most.
    double occupancy = 0;          ///< Resident warps over the SM's limit, of the lowest launch.
    bool sampled = false;
    bool complete = true;
    std::string assumed; ///< The guesses that decide a cost, in words.
};

/// The run must not have failed.
RunSummary summaryOf(const Run& run);

struct Metric {
    enum class Unit { Count, Ratio, Factor, Bytes, Share, Seconds, BytesPerSecond };
    enum class Better { Lower, Higher };

    std::string name;  ///< "l1.hit_rate", as `--metric` and JSON have it.
    std::string label; ///< "L1 hit rate"
    Unit unit = Unit::Count;
    Better better = Better::Lower;
    /// Nothing where the run has no such traffic.
    std::function<std::optional<double>(const RunSummary&)> of;

    /// It counts transactions or bytes at one level, and is not derived from such counts.
    bool countsTraffic() const {
        return unit != Unit::Share && name.find('.') != std::string::npos;
    }
};

/// From the lanes down to DRAM, then the price and the time.
const std::vector<Metric>& metrics();
/// The names that a report may have among its counters, in alphabetical order.
std::vector<std::string> everyCounterName();
/// One of metrics(), or a counter. Throws InputError with the choices.
Metric findMetric(std::string_view name);
/// "1,024", "12.5%", "3.2 µs"
std::string formatMetric(Metric::Unit unit, double value);

struct MetricChange {
    const Metric* metric = nullptr;
    std::optional<double> before;
    std::optional<double> after;

    bool changed() const;
    bool improved() const;
    /// "−75%", "4×", "+12.5 pt", or empty if nothing changed.
    std::string difference() const;
};

/// For each metric that either run has.
std::vector<MetricChange> changesBetween(const RunSummary& before, const RunSummary& after);
/// "−75%", "+20%", "4×", "new", or empty if they are equal.
std::string formatChange(double before, double after);
/// A dash for nothing.
std::string formatMetric(const Metric& metric, std::optional<double> value);

/// Nothing for a whole of zero, such as the hit rate of no loads.
std::optional<double> quotientOf(std::uint64_t part, std::uint64_t whole);

} // namespace warpscope
