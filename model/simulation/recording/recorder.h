#pragma once

#include "model/simulation/recording/recording.h"

#include <set>

namespace warpscope {

/// Builds a recording. It serves the requests to caches of its own, which keep the history that
/// outcomes need, by the plain path that the pipeline's fast one is tested against.
class Recorder {
public:
    static constexpr std::size_t kMaxRequests = 1'250'000;
    static constexpr std::size_t kMaxPatterns = 300'000;

    Recorder(const Machine& machine, RequestIndex first, std::uint64_t maxSectors,
             bool examplesOnly);

    /// Whether it still needs to see every request.
    bool wantsMore() const { return !stopped_; }
    RequestIndex seen() const { return seen_; }
    const Recording& soFar() const { return recording_; }

    void beginLaunch(const Occupancy& occupancy);
    void observe(const Request& request, const Issuer& issuer, std::uint32_t barriersPassed);
    /// Renumbers the sites of the current launch.
    void renumberSites(const std::vector<std::uint32_t>& newNumbers);
    /// Says that every access of the program has made a request.
    void noteLastSite();
    void stop() { stopped_ = true; }

    std::shared_ptr<const Recording> snapshot() const;
    std::shared_ptr<const Recording> finish(RequestIndex runLength);

private:
    void spend(std::uint64_t sectors);
    void saveCheckpoint();
    std::uint32_t patternOf(const Request& request, std::uint64_t base);

    Recording recording_;
    Recording::Checkpoint state_;
    RequestIndex seen_ = 0;
    bool examplesOnly_;
    std::set<std::array<std::uint32_t, 3>> sharedExamples_; ///< Sites, patterns and masks.
    bool stopped_ = false;
    std::uint64_t sectorsLeft_;
    std::uint64_t sectorsBetweenCheckpoints_;
    std::uint64_t sectorsSinceCheckpoint_ = 0;
    std::vector<std::uint32_t> recentPatterns_;
};

} // namespace warpscope
