#include "app/tasks/request_search.h"

#include "model/whatif/assumption_trials.h"

namespace warpscope {

SearchOutcome searchRecording(const Recording& recording, const RequestFilter& filter,
                              RequestIndex from, bool canRunAgain) {
    if (const auto match = findRequest(recording, from, Direction::Forward, filter))
        return {match};
    const bool whole = recording.first() == 0 && recording.end() >= recording.runLength();
    if (whole || !canRunAgain)
        return {findRequest(recording, recording.first(), Direction::Forward, filter)};
    return {.continueAt =
                from < recording.first() ? from : recording.end() % recording.runLength()};
}

Run runUntilMatch(const Scenario& scenario, RunOptions options, const RequestFilter& filter) {
    const RequestIndex from = options.recordFrom;
    options.onPreview = nullptr;
    for (bool wrapped = false;;) {
        Run run = simulateAndWeigh(scenario, options);
        if (!hasRequests(run))
            return run;
        const Recording& recording = *run.recording;
        const bool atEnd = recording.end() >= recording.runLength();
        if (findRequest(recording, recording.first(), Direction::Forward, filter) ||
            (wrapped && recording.end() >= from) || (atEnd && from == 0))
            return run;
        wrapped = wrapped || atEnd;
        options.recordFrom = atEnd ? 0 : recording.end();
    }
}

} // namespace warpscope
