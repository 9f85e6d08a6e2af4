#pragma once

// Finding the next request that matches, in a run of which only a stretch is recorded. The
// recording is searched first. Then the run is repeated to record the other stretches, starting
// over at its end.

#include "app/tasks/navigation.h"

namespace warpscope {

/// With neither member, there is no match.
struct SearchOutcome {
    std::optional<RequestIndex> match;
    std::optional<RequestIndex> continueAt; ///< The start of the next stretch to record.
};

SearchOutcome searchRecording(const Recording& recording, const RequestFilter& filter,
                              RequestIndex from, bool canRunAgain);

/// Records one stretch after another, from `options.recordFrom` round to it again. Returns the
/// first run whose recording has a match, or else the last.
Run runUntilMatch(const Scenario& scenario, RunOptions options, const RequestFilter& filter);

} // namespace warpscope
