#include "model/trace/trace_sink.h"

namespace warpscope {

void TraceSink::schedule(int warpsPerBlock, const BlockReader& readBlock, PageStore& pages) {
    std::vector<WarpQueue> warps(warpsPerBlock, WarpQueue(pages));
    TracedRequest traced;
    while (const std::optional<std::uint64_t> block = readBlock(warps)) {
        traced.block = *block;
        for (traced.warp = 0; traced.warp < warps.size(); ++traced.warp) {
            WarpEvent event = WarpEvent::Yield;
            while ((event = warps[traced.warp].pop(traced.request)) != WarpEvent::Finished) {
                if (event == WarpEvent::Request)
                    serve(traced);
            }
        }
    }
}

} // namespace warpscope
