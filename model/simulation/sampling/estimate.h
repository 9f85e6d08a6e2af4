#pragma once

// The arithmetic of sampling. Every error is the distance to another estimate that could as well be
// true, so that each counter gets its own.

#include "model/simulation/counts/sampling_text.h"

#include <span>

namespace warpscope {

using Tallies = std::vector<Tally>; ///< By site.
using TrafficFields = std::span<std::uint64_t Traffic::*const>;

/// What an SM's own caches decide, and what L2 does.
inline constexpr std::array kSmTraffic{&Traffic::l1HitSectors, &Traffic::l2ReadSectors,
                                       &Traffic::l2WriteSectors, &Traffic::l2AtomicSectors};
inline constexpr std::array kL2Traffic{&Traffic::l2ReadHitSectors, &Traffic::l2WriteHitSectors,
                                       &Traffic::dramReadSectors, &Traffic::dramWriteSectors};

/// `total` + `factor` times `more`. No figure falls below zero.
Tallies plusScaled(Tallies total, const Tallies& more, double factor);
Tally sumOf(const Tallies& tallies);
double requestsOf(const Tallies& tallies);
/// About how many sectors this traffic has brought into L2.
double sectorsBroughtIn(const Traffic& traffic);
/// Student's t: the standard errors that cover 95%, with so many parts.
double standardErrorsFor(std::size_t parts);

class Estimate {
public:
    /// `known` is the part of the launch that ran exactly, and `whole` has the demand of all of it.
    Estimate(const LaunchReport& report, Tallies known, Tallies whole);

    /// The tallies, if the rest of each site's sectors fare as those of the pattern do. A site that
    /// it lacks fares as in the known part, or else misses everywhere.
    Tallies following(const Tallies& pattern, TrafficFields fields) const;
    /// Follows the parts, and doubts by their spread. Each is a sample of the launch's work.
    void follow(const std::vector<Tallies>& parts, TrafficFields fields);

    /// Widens each error by the distance to the rival, times the factor.
    void doubt(const Tallies& rival, double factor = 1);
    /// The same by the spread of estimates that each leave out one part: the jackknife.
    void doubtSpread(const std::vector<Tallies>& withoutEachPart);
    /// The same by a share of what is estimated in these fields. For hits, it is a share of the
    /// sectors that could hit.
    void doubtShare(TrafficFields fields, double share);
    /// The same by so many sectors, in each figure that depends on what L2 holds.
    void doubtL2(double sectors);

    /// Widens each error to that of the other estimate, but not beyond this share.
    void doubtAsMuchAs(const Estimate& other, double mostShare);
    /// For hits in L2 that are worked out as its sectors less its misses.
    void doubtHitsAsSectors();

    /// The largest error in traffic to L2 or DRAM, as a share.
    double worstTrafficError() const;
    /// Keeps each site's hits within its sectors.
    void reconcile();
    Sampling sampling() const;

    const Tallies& known() const { return known_; }

    Tallies tallies;
    double requestsRun = 0; ///< Through the caches, the known part among them.

private:
    std::map<std::string, std::uint64_t> countersOf(const Tallies& sites) const;

    const LaunchReport* report_;
    Tallies known_;
    std::map<std::string, double> errors_; ///< In each counter's own unit.
};

} // namespace warpscope
