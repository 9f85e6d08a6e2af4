// The part of BlockExecutor that writes trails for the clock.

#include "model/executor/block_executor.h"
#include "model/memory/request_detail.h"

#include <algorithm>
#include <utility>

namespace warpscope::ir {

void BlockExecutor::leaveTrails(std::span<Trail> trails) {
    if (!std::exchange(leavesTrails_, !trails.empty()) && trails.empty())
        return;
    for (Warp& warp : warps_)
        warp.trail = trails.empty() ? nullptr : &trails[warp.number];
}

WARPSCOPE_NOT_INLINED void BlockExecutor::noteVisit(Warp& warp, BlockId block) const {
    std::vector<Trail::Visit>& visits = warp.trail->visits;
    // A block that issues nothing is only a part of the one before, such as a predicated access.
    const TimedBlock& timed = code_.timed.blocks[block];
    if (visits.empty() || timed.loop != 0 || !std::ranges::all_of(timed.ops, &OpRange::empty))
        visits.push_back({block, 0, static_cast<std::uint32_t>(std::popcount(warp.active))});
    ++warp.trail->length;
    visits.back().work += code_.blocks[block].instructions;
    warp.trail->work += code_.blocks[block].instructions;
}

WARPSCOPE_NOT_INLINED void BlockExecutor::noteRequest(Warp& warp, const Request& request) const {
    ++warp.trail->length;
    const Box* box = detailOf<Box>(request);
    warp.trail->add(
        Trail::Event::Kind::Request, code_.details[warp.lastRequestStep].timedOp,
        box != nullptr && box->barrierAddress
            ? Trail::meetingKey(Trail::kFirstPhaseBarrier + *box->barrierAddress, request.phase)
            : Trail::kNoMeeting);
}

void BlockExecutor::noteBarrier(Warp& warp, Trail::Event::Kind kind, std::uint32_t step,
                                std::uint32_t barrier, std::uint64_t phase) const {
    if (warp.trail != nullptr)
        warp.trail->add(kind, code_.details[step].timedOp, Trail::meetingKey(barrier, phase));
}

} // namespace warpscope::ir
