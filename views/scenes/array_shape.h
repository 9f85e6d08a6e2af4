#pragma once

#include "views/scenes/naming.h"

namespace warpscope::scenes {

/// Neighbouring columns or rows.
struct Stretch {
    std::uint64_t first = 0;
    std::uint64_t count = 1;

    bool operator==(const Stretch&) const = default;
};

/// An array laid out in rows. A local array has a row for each index and a column for each lane.
struct ArrayShape {
    ArrayInfo array;
    std::uint64_t columns = 1;
    std::uint64_t rows = 1;
    std::uint64_t elements = 1;
    std::uint64_t rowsPerSlice = 0; ///< Zero with fewer than three dimensions.
    bool wrapped = false;           ///< It is one long row, cut up only to fit.
    QString basis;                  ///< Where the row length comes from.

    /// The element that a lane's address falls in, if it is in this array.
    std::optional<std::uint64_t> elementOf(const Request& request, int lane) const {
        const std::uint64_t offset = request.addresses[lane] - array.base;
        if (request.space != array.space || offset >= array.bytes)
            return std::nullopt;
        const std::uint64_t index = offset / array.elementBytes;
        return array.space == Space::Local ? index * kWarpLanes + lane : index;
    }

    /// Visits each element that a request wants, with the lane that wants it.
    template <typename Visit>
    void forEachWanted(const Request& request, Visit visit) const {
        const int span =
            array.space == Space::Local ? 1 : std::max(1, request.bytes / array.elementBytes);
        forEachLane(request.mask, [&](int lane) {
            const std::optional<std::uint64_t> element = elementOf(request, lane);
            for (int part = 0; element && part < span; ++part)
                visit(*element + part, lane);
        });
    }

    /// As the caches see them.
    ByteRange bytesOf(std::uint64_t element, const Step& step, const Run& run) const;
};

ArrayShape shapeOf(const Run& run, const Step& step, const ViewOptions& options);

} // namespace warpscope::scenes
