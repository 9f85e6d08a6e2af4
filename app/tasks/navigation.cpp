#include "app/tasks/navigation.h"

namespace warpscope {
namespace {

bool inSameBlock(const RecordedRequest& first, const RecordedRequest& second) {
    return first.launch == second.launch && first.issuer.block == second.issuer.block;
}

bool bySameWarp(const RecordedRequest& first, const RecordedRequest& second) {
    return inSameBlock(first, second) && first.issuer.warp == second.issuer.warp;
}

/// Going back from request 0 wraps to an index that no recording contains.
RequestIndex movedBy(RequestIndex index, Direction direction) {
    return direction == Direction::Forward ? index + 1 : index - 1;
}

std::optional<RequestIndex> otherWarpsTurn(const Recording& recording, RequestIndex index,
                                           Direction direction) {
    const RecordedRequest& here = recording.at(index);
    auto found = findRequest(recording, index, direction, [&](const RecordedRequest& request) {
        return !bySameWarp(request, here);
    });
    while (found && *found > recording.first() &&
           bySameWarp(recording.at(*found - 1), recording.at(*found)))
        --*found;
    return found;
}

/// After a block's last barrier comes the next launch.
std::optional<RequestIndex> afterNextBarrier(const Recording& recording, RequestIndex index) {
    const RecordedRequest& here = recording.at(index);
    return findRequest(recording, index, Direction::Forward, [&](const RecordedRequest& request) {
        return request.launch > here.launch ||
               (inSameBlock(request, here) && request.barriersPassed > here.barriersPassed);
    });
}

std::optional<RequestIndex> afterPreviousBarrier(const Recording& recording, RequestIndex index) {
    const RecordedRequest& here = recording.at(index);
    const auto earlier =
        findRequest(recording, index - 1, Direction::Back, [&](const RecordedRequest& request) {
            return request.launch < here.launch || inSameBlock(request, here);
        });
    if (!earlier)
        return std::nullopt;
    const RecordedRequest& there = recording.at(*earlier);
    return findRequest(
        recording, recording.first(), Direction::Forward, [&](const RecordedRequest& request) {
            return inSameBlock(request, there) && request.barriersPassed == there.barriersPassed;
        });
}

std::optional<RequestIndex> recordedNeighbourOf(const Recording& recording, RequestIndex index,
                                                StepUnit unit, Direction direction) {
    if (unit == StepUnit::Warp)
        return otherWarpsTurn(recording, index, direction);
    if (unit == StepUnit::Barrier) {
        return direction == Direction::Forward ? afterNextBarrier(recording, index)
                                               : afterPreviousBarrier(recording, index);
    }
    return findRequest(
        recording, movedBy(index, direction), direction, [&](const RecordedRequest& request) {
            return unit != StepUnit::SameWarp || bySameWarp(request, recording.at(index));
        });
}

} // namespace

bool hasRequests(const Run& run) {
    return run.recording && run.recording->end() > run.recording->first();
}

std::optional<RequestIndex> findRequest(const Recording& recording, RequestIndex from,
                                        Direction direction, const RequestFilter& filter) {
    for (RequestIndex index = from; recording.contains(index); index = movedBy(index, direction)) {
        if (filter(recording.at(index)))
            return index;
    }
    return std::nullopt;
}

std::optional<RequestIndex> neighbourOf(const Recording& recording, RequestIndex index,
                                        StepUnit unit, Direction direction) {
    if (const auto found = recordedNeighbourOf(recording, index, unit, direction))
        return found;
    const bool forward = direction == Direction::Forward;
    const RequestIndex edge = forward ? recording.end() - 1 : recording.first();
    const bool consecutive = unit != StepUnit::SameWarp && unit != StepUnit::Barrier;
    if (consecutive && movedBy(edge, direction) < recording.runLength())
        return movedBy(edge, direction);
    return std::nullopt;
}

} // namespace warpscope
