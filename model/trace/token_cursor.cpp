#include "model/trace/token_cursor.h"

#include "model/memory/request.h"
#include "model/trace/trace_limits.h"

#include <algorithm>
#include <charconv>

namespace warpscope {

std::optional<Dim3> parseTriple(std::string_view text) {
    constexpr Dim3 kLargestGrid{(std::uint64_t{1} << 31) - 1, 65535, 65535};
    std::array<std::uint64_t, 3> parts{};
    for (std::uint64_t& part : parts) {
        text.remove_prefix(std::min(text.find_first_not_of(" \t(,x"), text.size()));
        const auto parsed = std::from_chars(text.data(), text.data() + text.size(), part);
        if (parsed.ec != std::errc())
            return std::nullopt;
        text.remove_prefix(parsed.ptr - text.data());
    }
    if (text.find_first_not_of(" \t)") != std::string_view::npos || parts[0] > kLargestGrid.x ||
        parts[1] > kLargestGrid.y || parts[2] > kLargestGrid.z)
        return std::nullopt;
    return Dim3{parts[0], parts[1], parts[2]};
}

std::optional<Dim3> parseGridShape(std::string_view text) {
    const std::optional<Dim3> grid = parseTriple(text);
    return grid && grid->count() > 0 ? grid : std::nullopt;
}

std::optional<Dim3> parseBlockShape(std::string_view text) {
    const std::optional<Dim3> block = parseGridShape(text);
    return block && block->count() <= kMaxWarpsPerTracedBlock * kWarpLanes ? block : std::nullopt;
}

std::optional<std::uint64_t> linearBlockIndex(const Dim3& block, const Dim3& grid) {
    if (block.x >= grid.x || block.y >= grid.y || block.z >= grid.z)
        return std::nullopt;
    return block.x + grid.x * (block.y + grid.y * block.z);
}

} // namespace warpscope
