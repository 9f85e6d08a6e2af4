#include "model/simulation/counts/report.h"

#include <algorithm>

namespace warpscope {

Tally Counters::of(Space space) const {
    Tally sum;
    for (int op = 0; op < kOpCount; ++op)
        sum += of(space, static_cast<Op>(op));
    return sum;
}

Tally Counters::total() const {
    Tally sum;
    for (const Tally& tally : tallies_)
        sum += tally;
    return sum;
}

Counters& Counters::operator+=(const Counters& more) {
    for (std::size_t index = 0; index < tallies_.size(); ++index)
        tallies_[index] += more.tallies_[index];
    return *this;
}

Counters LaunchReport::counters() const {
    Counters sum;
    for (const auto& [site, tally] : sites)
        sum.of(site.space, site.op) += tally;
    return sum;
}

Counters Report::counters() const {
    Counters sum;
    for (const LaunchReport& launch : launches)
        sum += launch.counters();
    return sum;
}

bool Report::sampled() const {
    return std::ranges::any_of(
        launches, [](const LaunchReport& launch) { return launch.sampling.has_value(); });
}

} // namespace warpscope
