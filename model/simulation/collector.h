#pragma once

#include "model/memory/warp_stream.h"
#include "model/simulation/simulate.h"

namespace warpscope {

/// Takes requests through the memory hierarchy, and builds a run's report and recording from them.
class Collector {
public:
    /// The run's machine must be set. Launches are appended to its report.
    Collector(Run& run, const RunOptions& options);

    /// Needs the launch's kernel, shape and occupancy. Its sites may come later.
    void beginLaunch(LaunchReport launch);
    /// Returns the number for Request::site.
    std::uint32_t addSite(Site site);
    LaunchReport& launch();

    /// Serves one request now, for traces that fix their own order.
    void serve(const Request& request, const Issuer& issuer, std::uint32_t barriersPassed = 0);
    /// Deals blocks to SMs and interleaves their warps under the machine's policy, on this thread,
    /// until no block is left. Slots may add sites as they go.
    void schedule(const std::function<std::unique_ptr<BlockSlot>(int sm)>& makeSlot);

    /// Completes the last launch and hands the recording to the run. Call it after an error too.
    void finish();
};

} // namespace warpscope
