#pragma once

// The requests that the user can ask to go to. Each is plain data, so that a task can carry it.

#include "model/simulation/recording/recording.h"
#include "views/scenes/selection.h"

#include <set>
#include <variant>

namespace warpscope {

struct MadeByAny {
    std::vector<SiteRef> sites;

    bool operator()(const RecordedRequest& request) const;
};

struct CostlierThanIdeal {
    bool operator()(const RecordedRequest& request) const;
};

struct MadeAt {
    static constexpr int kAnywhere = -1;

    int launch = kAnywhere;
    int sm = kAnywhere;
    int block = kAnywhere;
    int warp = kAnywhere;

    bool operator()(const RecordedRequest& request) const;
};

struct UnlikeThoseSeen {
    /// Launch, access, transactions, and whether it hit L1 and reached DRAM.
    std::set<std::array<std::uint32_t, 5>> seen;

    bool operator()(const RecordedRequest& request) const;
};

using SoughtRequest = std::variant<MadeByAny, CostlierThanIdeal, MadeAt, UnlikeThoseSeen>;

/// Accepts a request unless one up to `last` came from the same access with the same outcome.
UnlikeThoseSeen unlikeThoseUpTo(const Recording& recording, RequestIndex last);

std::function<bool(const RecordedRequest&)> filterFor(const SoughtRequest& sought);

} // namespace warpscope
