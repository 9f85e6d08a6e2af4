#pragma once

#include "model/simulation/recording/recording.h"

#include <map>

namespace warpscope {

/// The recorded requests of one SM in one launch.
struct SmHistory {
    std::vector<RequestIndex> requests;
    int residentWarps = 0;
};

/// Who had fetched the lines that a request hit or evicted in L1.
struct LineLinks {
    std::vector<RequestIndex> hits;
    std::vector<RequestIndex> evictions;
};

/// What the Warps view shows besides one step. A request's links are known only as it is replayed,
/// so they are picked up on the playhead's way to a request, where they cost next to nothing.
class WarpHistory {
public:
    /// Links are kept for this many requests, up to the playhead's own.
    static constexpr RequestIndex kLinkedRequests = 32;

    /// Sorts the whole recording by SM.
    explicit WarpHistory(const Recording& recording);

    /// Takes the place of Playhead::seek. The playhead must be of the same recording.
    const Step& seek(Playhead& playhead, RequestIndex index);

    const SmHistory& of(std::uint32_t launch, int sm) const;
    /// Null for a request that is not among the last kLinkedRequests.
    const LineLinks* linksOf(RequestIndex index) const;

private:
    RequestIndex first_;
    RequestIndex end_;
    std::map<std::pair<std::uint32_t, int>, SmHistory> sms_;
    std::map<RequestIndex, LineLinks> links_;
};

} // namespace warpscope
