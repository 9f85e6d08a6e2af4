#pragma once

#include "model/simulation/simulate.h"
#include "views/scenes/selection.h"

namespace warpscope {

using RunPointer = std::shared_ptr<const Run>;

enum class Direction { Back = -1, Forward = 1 };

enum class StepUnit {
    Stage,
    Request,
    SameWarp, ///< The requests of the warp in view, past those of others.
    Warp,     ///< Each turn that another warp takes.
    Barrier,  ///< Of the block in view.
};

using RequestFilter = std::function<bool(const RecordedRequest&)>;

bool hasRequests(const Run& run);

/// The nearest match, starting with `from` itself.
std::optional<RequestIndex> findRequest(const Recording& recording, RequestIndex from,
                                        Direction direction, const RequestFilter& filter);

/// One step from a recorded request. A step by request or by warp may lead just beyond the
/// recording, where the run goes on.
std::optional<RequestIndex> neighbourOf(const Recording& recording, RequestIndex index,
                                        StepUnit unit, Direction direction);

} // namespace warpscope
