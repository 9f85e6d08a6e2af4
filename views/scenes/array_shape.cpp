#include "views/scenes/array_shape.h"

#include "model/base/rounding.h"

#include <algorithm>

namespace warpscope::scenes {
namespace {

constexpr RequestIndex kPitchSearchRequests = 20000;
/// Lanes closer than this are more likely strided along a row than walking down a column.
constexpr std::uint64_t kShortestInferredRow = 16;

/// For a trace that names no arrays: the addresses around the request.
ArrayInfo surroundingsOf(const Request& request) {
    constexpr std::uint64_t kRegionBytes = 1 << 16;
    constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 40;
    std::uint64_t lowest = ~std::uint64_t{0};
    std::uint64_t highest = 0;
    forEachLane(request.mask, [&](int lane) {
        lowest = std::min(lowest, request.addresses[lane]);
        highest = std::max(highest, request.addresses[lane]);
    });
    ArrayInfo array;
    array.space = request.space;
    array.base = lowest / kRegionBytes * kRegionBytes;
    array.bytes =
        std::min(highest - array.base, kMostBytes) / kRegionBytes * kRegionBytes + kRegionBytes;
    array.elementBytes = request.bytes;
    array.elementType.clear();
    array.name = hexText(array.base).toStdString();
    return array;
}

std::uint64_t distanceOf(std::uint64_t first, std::uint64_t second) {
    return std::max(first, second) - std::min(first, second);
}

/// The distance between two rows of the block, which may belong to different warps.
std::uint64_t distanceBetweenRows(const Run& run, const Step& step) {
    const Dim3& block = launchOf(run, step).shape.block;
    const Request& request = step.request;
    const int lane = std::countr_zero(request.mask);
    if (block.y <= 1 || block.x == 0)
        return 0;
    if (lane + block.x < kWarpLanes && (request.mask >> (lane + block.x) & 1) != 0)
        return distanceOf(request.addresses[lane + block.x], request.addresses[lane]);
    if (block.x % kWarpLanes != 0)
        return 0;

    const Recording& recording = *run.recording;
    std::array<std::optional<std::uint64_t>, 2> starts;
    const RequestIndex end = std::min(recording.end(), recording.first() + kPitchSearchRequests);
    std::optional<std::uint64_t> firstBlock;
    for (RequestIndex index = recording.first(); index < end; ++index) {
        const RecordedRequest& record = recording.at(index);
        if (siteRefOf(record) != siteRefOf(step.record))
            continue;
        firstBlock = firstBlock.value_or(record.issuer.block);
        const std::uint64_t thread = std::uint64_t{record.issuer.warp} * kWarpLanes;
        if (record.issuer.block != *firstBlock || (thread != 0 && thread != block.x) ||
            starts[thread != 0])
            continue;
        const Request other = recording.request(index);
        if ((other.mask >> lane & 1) != 0)
            starts[thread != 0] = other.addresses[lane];
        if (starts[0] && starts[1])
            return distanceOf(*starts[0], *starts[1]);
    }
    return 0;
}

std::uint64_t inferredPitch(const Run& run, const Step& step, const ArrayShape& shape) {
    const Request& request = step.request;
    const int first = std::countr_zero(request.mask);
    const auto size = static_cast<std::uint64_t>(shape.array.elementBytes);
    if (!shape.elementOf(request, first))
        return 0;
    const auto plausible = [&](std::uint64_t bytes) {
        return bytes % size == 0 && bytes / size >= kShortestInferredRow &&
               bytes < shape.array.bytes;
    };
    if (first + 2 < kWarpLanes && (request.mask >> first & 7) == 7) {
        const auto& at = request.addresses;
        if (at[first + 2] - at[first + 1] == at[first + 1] - at[first] &&
            plausible(at[first + 1] - at[first]))
            return (at[first + 1] - at[first]) / size;
    }
    const std::uint64_t rows = distanceBetweenRows(run, step);
    return plausible(rows) ? rows / size : 0;
}

} // namespace

ByteRange ArrayShape::bytesOf(std::uint64_t element, const Step& step, const Run& run) const {
    const auto size = static_cast<std::uint64_t>(array.elementBytes);
    if (array.space != Space::Local)
        return {array.space, array.base + element * size, size};
    const std::uint64_t offset =
        interleaved(array.base + element / kWarpLanes * size, element % kWarpLanes);
    return {Space::Local,
            localAddressOf(step.record.issuer, launchOf(run, step).occupancy.localBytes, offset),
            std::min<std::uint64_t>(size, kWordBytes)};
}

ArrayShape shapeOf(const Run& run, const Step& step, const ViewOptions& options) {
    const int index = options.array.value_or(siteOf(run, siteRefOf(step.record)).array);
    const bool known = index >= 0 && static_cast<std::size_t>(index) < run.report.arrays.size() &&
                       run.report.arrays[index].bytes > 0;
    ArrayShape shape{known ? run.report.arrays[index] : surroundingsOf(step.request)};
    ArrayInfo& array = shape.array;
    array.elementBytes = std::max(1, array.elementBytes);
    shape.elements = dividedUp(array.bytes, array.elementBytes);

    if (array.space == Space::Local) {
        shape.elements *= kWarpLanes;
        shape.columns = kWarpLanes;
        shape.basis = "a row for each index, a column for each lane";
    } else if (options.pitch > 0) {
        shape.columns = options.pitch;
        shape.basis = "as set";
    } else if (array.extents.size() > 1 && array.extents.back() > 0) {
        shape.columns = array.extents.back();
        shape.rowsPerSlice = array.extents.size() > 2 ? array.extents[array.extents.size() - 2] : 0;
        shape.basis = "as declared";
    } else if (const std::uint64_t pitch = inferredPitch(run, step, shape); pitch > 0) {
        shape.columns = pitch;
        shape.basis = "inferred";
    } else {
        shape.columns = kWarpLanes;
        shape.wrapped = true;
        shape.basis = "wrapped";
    }
    shape.rows = dividedUp(shape.elements, shape.columns);
    return shape;
}

} // namespace warpscope::scenes
