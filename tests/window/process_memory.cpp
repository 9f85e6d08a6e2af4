#include "tests/window/process_memory.h"

#include <fstream>

#ifdef __GLIBC__
#include <malloc.h>
#include <unistd.h>
#endif

namespace warpscope {

std::optional<ProcessMemory> measureProcessMemory() {
#ifdef __GLIBC__
    constexpr std::size_t kLeastHeapOfAWindow = 1 << 20;
    // malloc_trim leaves the top of other threads' heaps alone, and by default glibc lets that grow
    // to 64 MB each.
    mallopt(M_TRIM_THRESHOLD, 1 << 20);
    malloc_trim(0);
    const struct mallinfo2 heap = mallinfo2();
    const std::size_t heapBytes = heap.uordblks + heap.hblkhd;
    std::int64_t pages = 0;
    std::int64_t residentPages = 0;
    std::ifstream("/proc/self/statm") >> pages >> residentPages;
    // With another allocator in its place, glibc's own heap stays empty.
    if (heapBytes >= kLeastHeapOfAWindow)
        return ProcessMemory{static_cast<std::int64_t>(heapBytes),
                             residentPages * sysconf(_SC_PAGESIZE)};
#endif
    return std::nullopt;
}

} // namespace warpscope
