#pragma once

#include "model/explain/metrics.h"

namespace warpscope {

inline constexpr std::size_t kMaxSweepPoints = 10'000;

/// A parameter, a setting ("arch", "dlcm", "bank-mode", "l1", "scheduler", "compiler"), "kernel",
/// "grid", "block" or "cache:ARRAY", with the values to try.
struct SweepAxis {
    std::string name;
    std::vector<std::string> values;

    /// Every value is an integer.
    bool numeric() const;
    bool operator==(const SweepAxis&) const = default;
};

/// From "stride=1..32", "n=0..64:8" (in steps), "n=32..4096:x2" (doubling), "arch=sm_20,sm_90",
/// "arch=all" or "block=32x8,16x16". Throws InputError.
SweepAxis parseAxis(std::string_view text);
/// Every real GPU, oldest first.
SweepAxis everyGpu();
/// A few GPUs that coalesce differently, for plots with a line each, as parseAxis takes them.
inline constexpr const char* kContrastingGpus = "arch=sm_10,sm_13,sm_20,sm_90";
/// All that could be varied in a run, each as the text that parseAxis takes. Parameters come first.
std::vector<std::string> suggestedAxes(const Run& run);

/// One of the two classic plots: a warp's read at every offset or stride, on several GPUs.
struct TextbookSweep {
    std::string title; ///< "Offset"
    Scenario scenario;
    std::string axis; ///< As parseAxis takes it.
};
std::vector<TextbookSweep> textbookSweeps();

struct SweepPoint {
    std::vector<std::string> values;   ///< One per axis.
    std::optional<RunSummary> summary; ///< Empty until it has run, or if it failed.
    Diagnostics diagnostics;
    std::shared_ptr<const FileLog> filesRead;

    /// The message of the error that stopped it, or empty.
    std::string failure() const;
};

struct Sweep {
    std::vector<SweepAxis> axes;
    std::vector<SweepPoint> points; ///< The last axis varies fastest.

    /// "stride = 4, Fermi (sm_20)"
    std::string labelOf(const SweepPoint& point) const;
    /// Of the points that have run without an error.
    std::vector<const RunSummary*> summaries() const;
    bool sampled() const;
    bool variesGpu() const;
    /// Whether any point has a value for it.
    bool has(const Metric& metric) const;
    /// Zero if none has.
    double largest(const Metric& metric) const;
    /// The most telling of the metrics that vary.
    const Metric& suggestedMetric() const;
};

/// Lists the points without running them. Throws InputError for too many, for a name given twice,
/// and for a name that the scenario does not have.
Sweep planSweep(const Scenario& scenario, std::vector<SweepAxis> axes);

/// The scenario at one point, with the values among its overrides.
Scenario scenarioAt(Scenario scenario, const std::vector<SweepAxis>& axes,
                    const std::vector<std::string>& values);

/// Runs the points on all cores. `onPoint` is called for each on the thread that ran it.
void runSweep(Sweep& sweep, const Scenario& scenario, const RunOptions& options,
              const std::function<void(std::size_t index, const SweepPoint&)>& onPoint = {});

/// The points' diagnostics, each once. A point that failed gives a warning that names it, unless
/// all of them failed.
Diagnostics diagnosticsOf(const Sweep& sweep);

/// "Fermi (sm_20)" for a GPU, and otherwise "PAD = 1".
std::string labelOf(const SweepAxis& axis, const std::string& value);

} // namespace warpscope
