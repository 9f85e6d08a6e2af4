// The program that users start. It needs only QtCore, and hands over to app/main.cpp for the window
// and for commands that paint.

#include "app/cli/command_line.h"
#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/platform/programs.h"
#include "app/platform/this_process.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#endif

namespace warpscope {
namespace {

bool drawsChart(std::span<char*> arguments) {
    const auto namesAChart = [](std::string_view argument) {
        return argument.starts_with("-o") || argument.starts_with("--output");
    };
    return std::string_view(arguments[1]) == "sweep" && std::ranges::any_of(arguments, namesAChart);
}

/// A third of a short run is page faults, and a long one waits for the addresses of the caches'
/// tags to be translated. Huge pages for the start of the heap spare most of both.
void preferHugePages() {
#ifdef __GLIBC__
    // The allocator's own thresholds rise to these as well, but only as large blocks are freed.
    constexpr int kLargestFromHeap = 32 << 20;
    constexpr std::size_t kBytes = 30 << 20;
    mallopt(M_MMAP_THRESHOLD, kLargestFromHeap);
    mallopt(M_TRIM_THRESHOLD, 2 * kLargestFromHeap);
    constexpr std::size_t kHugePageBytes = 2 << 20;
    // What lies before the first whole huge page stays taken, or a short run would use only that.
    void* room = std::malloc(kBytes);
    if (room == nullptr)
        return;
    const std::size_t lead =
        kHugePageBytes - reinterpret_cast<std::uintptr_t>(room) % kHugePageBytes;
    madvise(static_cast<char*>(room) + lead, kBytes - kHugePageBytes, MADV_HUGEPAGE);
    [[maybe_unused]] static void* const volatile taken = std::realloc(room, lead);
#endif
}

} // namespace
} // namespace warpscope

int main(int argc, char** argv) {
    using namespace warpscope;
    const std::vector<Command> commands = modelCommands();
    const bool known = namesCommand(argc, argv, commands);
    if (!known || drawsChart({argv, static_cast<std::size_t>(argc)})) {
        // A double click gives us one argument at most.
        if (argc <= 2)
            closeOwnConsole();
        if (const auto painter = findOwnProgram("warpscope-qt"))
            becomeProgram(*painter, argv);
        printRemark("warpscope: warning: the program warpscope-qt could not be started, so there "
                    "is no window, export or chart");
    }
    preferHugePages();
    return runCommandLine(argc, argv, commands, [](const WindowRequest&) -> int {
        throw UsageError("without the window, a command is needed");
    });
}
