#include "views/scenes/warp_history.h"

#include <algorithm>

namespace warpscope {
namespace {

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

WarpHistory::WarpHistory(const Recording& recording)
    : first_(recording.first()), end_(recording.end()) {
    auto current = sms_.end();
    for (RequestIndex index = first_; index < end_; ++index) {
        const RecordedRequest& record = recording.at(index);
        const std::pair<std::uint32_t, int> key(record.launch, record.issuer.sm);
        if (current == sms_.end() || current->first != key)
            current = sms_.try_emplace(key).first;
        SmHistory& history = current->second;
        history.requests.push_back(index);
        history.residentWarps = std::max(history.residentWarps, record.issuer.slot + 1);
    }
}

const Step& WarpHistory::seek(Playhead& playhead, RequestIndex index) {
    index = std::clamp(index, first_, end_ - 1);
    const RequestIndex oldest = index - std::min(index - first_, kLinkedRequests - 1);
    std::erase_if(links_,
                  [&](const auto& entry) { return entry.first < oldest || entry.first > index; });
    for (RequestIndex next = oldest; next <= index; ++next) {
        if (!links_.contains(next))
            links_[next] = linksIn(playhead.seek(next).outcome);
    }
    return playhead.seek(index);
}

const SmHistory& WarpHistory::of(std::uint32_t launch, int sm) const {
    static const SmHistory kIdle;
    const auto found = sms_.find({launch, sm});
    return found == sms_.end() ? kIdle : found->second;
}

const LineLinks* WarpHistory::linksOf(RequestIndex index) const {
    const auto found = links_.find(index);
    return found == links_.end() ? nullptr : &found->second;
}

} // namespace warpscope
