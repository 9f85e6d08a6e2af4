#pragma once

// How a request's addresses came about, worked out as a student would on paper. The request's block
// is run again as written, with its variables watched. The result is given only if that run makes
// the very same request, so it is never the working of another.

#include "model/simulation/simulate.h"

namespace warpscope {

struct Working {
    /// Those behind the address that all active lanes share, such as loop counters: "s = 4".
    std::vector<std::string> variables;

    struct Lane {
        /// "index = 2 * s * tid = 2 * 4 * 3 = 24", each after those that it needs.
        std::vector<std::string> definitions;
        /// The access as written, and then with its values: "a[index + s]", "a[24 + 4]".
        std::vector<std::string> access;
        /// For a lane that takes no part: "tid < s was false on line 9".
        std::string whyIdle;
    };
    std::array<Lane, kWarpLanes> lanes;
};

/// What it takes to know a request again when its block is rerun.
struct RequestToRetrace {
    RecordedRequest record;
    Request request;
    std::uint64_t earlierTwins = 0; ///< A loop may make one request many times.
};

/// The run's recording must hold the request. Nothing if it lacks some that came before.
std::optional<RequestToRetrace> toRetrace(const Run& run, RequestIndex request);

/// Nothing for a trace, for code beyond the built-in language, or if the request cannot be made
/// again by its block alone. The first needs no recording.
std::optional<Working> workOut(const Run& run, const RequestToRetrace& request,
                               const Control& control = {});
std::optional<Working> workOut(const Run& run, RequestIndex request, const Control& control = {});

/// The mean share of a warp's lanes that run each line of source, in one block. Empty where
/// workOut gives nothing.
std::map<int, double> activeLanesByLine(const Run& run, std::size_t launch, std::uint64_t block,
                                        const Control& control = {});

} // namespace warpscope
