#pragma once

#include "model/simulation/recording/launch_timeline.h"

#include <algorithm>

namespace warpscope {

/// One of the small caches between a warp and the SM's constant cache. A line takes its place when
/// it is asked for, so with more warps than places it may be gone again before it has been used.
class ConstantLines {
public:
    static constexpr std::uint64_t kBytes = 64;

    explicit ConstantLines(int bytes) : lines_(std::max<std::size_t>(bytes / kBytes, 1)) {}

    /// When the line is there. `fetch` says so for one that is missing.
    template <typename Fetch>
    Cycle read(std::uint64_t address, Fetch fetch) {
        const auto found = std::ranges::find(lines_, address, &Line::address);
        if (found != lines_.end())
            return found->arrival;
        oldest_ = (oldest_ + 1) % lines_.size();
        lines_[oldest_] = {address, fetch()};
        return lines_[oldest_].arrival;
    }

private:
    struct Line {
        std::uint64_t address = ~std::uint64_t{0};
        Cycle arrival = 0;
    };

    std::vector<Line> lines_;
    std::size_t oldest_ = 0;
};

} // namespace warpscope
