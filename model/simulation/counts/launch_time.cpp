#include "model/simulation/counts/launch_time.h"

namespace warpscope {
namespace {

struct StallWords {
    const char* name;
    const char* meaning;
};

constexpr std::array<StallWords, kStallCount> kStallWords{{
    {"selected", "issuing"},
    {"wait", "waiting for earlier arithmetic"},
    {"branch_resolving", "taking a branch"},
    {"barrier", "at a barrier"},
    {"long_scoreboard", "waiting for global or local memory"},
    {"short_scoreboard", "waiting for shared memory or a special function"},
    {"gmma", "waiting for the tensor cores"},
    {"lg_throttle", "behind a full queue of global or local accesses"},
    {"mio_throttle", "behind a full queue of shared accesses"},
    {"tex_throttle", "behind a full queue of texture fetches"},
    {"math_pipe_throttle", "behind other warps' arithmetic"},
    {"not_selected", "ready, while another warp issues"},
    {"drain", "finished, but for stores that are still queued"},
    {"imc_miss", "waiting for a constant that its scheduler no longer holds"},
}};

} // namespace

const char* nameOf(Stall stall) {
    return kStallWords[static_cast<int>(stall)].name;
}

const char* meaningOf(Stall stall) {
    return kStallWords[static_cast<int>(stall)].meaning;
}

} // namespace warpscope
