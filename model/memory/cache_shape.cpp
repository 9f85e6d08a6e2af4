#include "model/memory/cache_shape.h"

#include <algorithm>

namespace warpscope {
namespace {

constexpr int kMostWays = 0xFFFF;

bool hasDivisor(int number) {
    for (int divisor = 2; divisor * divisor <= number; ++divisor) {
        if (number % divisor == 0)
            return true;
    }
    return false;
}

} // namespace

CacheShape CacheShape::holding(std::uint64_t bytes, int sets, int ways, SetIndex setIndex) {
    const auto lines = static_cast<int>(std::clamp<std::uint64_t>(bytes / kLineBytes, 1, 1 << 24));
    const int given = std::clamp(sets + ways, 1, lines);
    CacheShape shape{sets > 0 ? given : lines / given, given, kLineBytes, setIndex};
    if (setIndex == SetIndex::Prime || setIndex == SetIndex::Paged) {
        while (hasDivisor(shape.sets))
            --shape.sets;
    }
    if (sets > 0)
        shape.ways = std::min(lines / shape.sets, kMostWays);
    return shape;
}

} // namespace warpscope
