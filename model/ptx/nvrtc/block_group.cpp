#include "model/ptx/nvrtc/block_group.h"

#include <string_view>

namespace warpscope::ptx {
namespace {

constexpr std::string_view kGroupsInclude = "#include <cooperative_groups";

constexpr std::string_view kBlockGroup = R"(namespace cooperative_groups {
struct thread_block {
    static void sync() { __syncthreads(); }
    static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
    static unsigned size() { return num_threads(); }
    static unsigned thread_rank() {
        return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    }
    static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
    static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
    static dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
    static dim3 group_dim() { return dim_threads(); }
};
inline thread_block this_thread_block() { return {}; }
inline void sync(const thread_block& block) { block.sync(); }
}
)";

} // namespace

std::optional<std::string> withBlockGroupOnly(const std::string& prelude) {
    std::string brief = prelude;
    for (std::size_t at = brief.find(kGroupsInclude); at != std::string::npos;
         at = brief.find(kGroupsInclude, at))
        brief.erase(at, brief.find('\n', at) - at);
    if (brief.size() == prelude.size())
        return std::nullopt;
    return brief.insert(0, kBlockGroup);
}

} // namespace warpscope::ptx
