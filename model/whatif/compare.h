#pragma once

#include "model/explain/metrics.h"

namespace warpscope {

/// An access of one run.
struct PlacedAccess {
    std::uint32_t launch = 0;
    std::uint32_t index = 0; ///< Among the launch's sites.
    Site site;
    Tally tally;
};

/// An access and its counterpart. One that was added or removed has none.
struct AccessChange {
    std::optional<PlacedAccess> before;
    std::optional<PlacedAccess> after;

    const PlacedAccess& latest() const;
    MetricChange transactions() const;
};

struct Comparison {
    /// What was changed: {"sm_20", "sm_90"}, {"PAD = 0", "PAD = 1"}, {"", "edited code"}.
    std::vector<std::pair<std::string, std::string>> differences;
    RunSummary before;
    RunSummary after;
    std::vector<MetricChange> metrics;
    std::vector<AccessChange> accesses; ///< In the order of the source.
    /// The two GPUs count global transactions in different units.
    bool unitsDiffer = false;

    /// A side's differences in one line, or else "before" or "after".
    std::string beforeLabel() const;
    std::string afterLabel() const;
    /// One sentence on the change that matters most.
    std::string verdict() const;
};

/// Neither run may have failed. Accesses are paired by their text, else by array, else by line, so
/// that they keep their partners through an edit.
Comparison compareRuns(const Run& before, const Run& after);

/// The request of `before` that stands for one of `after`: the same warp's same turn at the paired
/// access, or the nearest to that. Nothing if the access has no partner. Both runs need recordings.
std::optional<RequestIndex> matchingRequest(const Comparison& comparison, const Run& before,
                                            const Run& after, RequestIndex request);

/// A request of `after` whose access differs between the two runs: the one in view if it does, else
/// the first of the access that differs most.
std::optional<RequestIndex> tellingDifference(const Comparison& comparison, const Run& after,
                                              RequestIndex inView);

} // namespace warpscope
