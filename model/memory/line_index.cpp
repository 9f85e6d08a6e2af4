#include "model/memory/line_index.h"

#include <bit>

namespace warpscope {

void LineIndex::reset(std::size_t capacity) {
    const std::size_t buckets = 2 * std::bit_ceil(capacity);
    heads_.assign(buckets, kNone);
    next_.assign(capacity, kNone);
    shift_ = 64 - std::countr_zero(buckets);
}

} // namespace warpscope
