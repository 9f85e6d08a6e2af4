#pragma once

#include <cstdint>
#include <optional>

namespace warpscope {

struct ProcessMemory {
    std::int64_t heapBytes = 0;     ///< Allocated and not freed.
    std::int64_t residentBytes = 0; ///< Once the allocator has given back what it can.
};

/// Nothing without glibc, or under a sanitizer, whose allocator keeps freed memory.
std::optional<ProcessMemory> measureProcessMemory();

} // namespace warpscope
