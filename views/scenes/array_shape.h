#pragma once

#include "views/scenes/naming.h"

namespace warpscope::scenes {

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
    std::optional<std::uint64_t> elementOf(const Request& request, int lane) const;
    /// As the caches see them.
    ByteRange bytesOf(std::uint64_t element, const Step& step, const Run& run) const;
};

ArrayShape shapeOf(const Run& run, const Step& step, const ViewOptions& options);
std::optional<std::uint64_t> elementOf(const ArrayInfo& array, const Request& request, int lane);

} // namespace warpscope::scenes
