#include "views/scenes/memo.h"

#include <algorithm>

namespace warpscope::scenes {
namespace {

constexpr std::size_t kMostRememberedLinks = 16 * LinkFinder::kReach;

LineLinks linksIn(const Outcome& outcome) {
    LineLinks links;
    const auto add = [](std::vector<RequestIndex>& list, RequestIndex index) {
        if (std::find(list.begin(), list.end(), index) == list.end())
            list.push_back(index);
    };
    for (const LineOutcome& line : outcome.lines) {
        if (line.l1.hit != 0 && line.l1.fetchedBy)
            add(links.hits, *line.l1.fetchedBy);
        if (line.l1.eviction)
            add(links.evictions, line.l1.eviction->fetchedBy);
    }
    return links;
}

} // namespace

const SmHistory& LaunchHistory::of(const Recording& recording, std::uint32_t launch, int sm) {
    const auto historyOf = [this](std::size_t index) -> SmHistory& {
        if (index >= sms_.size())
            sms_.resize(index + 1);
        return sms_[index];
    };
    if (std::exchange(launch_, launch) != launch) {
        sms_.clear();
        for (RequestIndex index = recording.first(), end = recording.end(); index < end; ++index) {
            const RecordedRequest& record = recording.at(index);
            if (record.launch != launch)
                continue;
            SmHistory& history = historyOf(record.issuer.sm);
            history.requests.push_back(index);
            history.residentWarps = std::max(history.residentWarps, record.issuer.slot + 1);
        }
    }
    return historyOf(std::max(0, sm));
}

const LineLinks& LinkFinder::of(const Run& run, const Step& step, RequestIndex index) {
    if (const auto known = links_.find(index); known != links_.end())
        return known->second;
    if (links_.size() > kMostRememberedLinks)
        links_.clear();
    if (index == step.index)
        return links_[index] = linksIn(step.outcome);

    // Going back costs a checkpoint, so one sweep takes in every SM's requests within reach.
    RequestIndex next = std::max(run.recording->first(), step.index - std::min(step.index, kReach));
    if (!playhead_)
        playhead_ = std::make_unique<Playhead>(run.recording);
    else if (playhead_->step().index < index)
        next = std::max(next, playhead_->step().index);
    for (; next < step.index; ++next)
        links_[next] = linksIn(playhead_->seek(next).outcome);
    return links_[index];
}

} // namespace warpscope::scenes
