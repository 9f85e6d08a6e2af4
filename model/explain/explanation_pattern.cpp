#include "model/base/wording.h"
#include "model/explain/explanation_parts.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace warpscope::explaining {
namespace {

std::uint64_t magnitudeOf(std::int64_t distance) {
    const auto bits = static_cast<std::uint64_t>(distance);
    return distance < 0 ? 0 - bits : bits;
}

std::int64_t distanceBetween(const Request& request, int from, int to) {
    return static_cast<std::int64_t>(request.addresses[to] - request.addresses[from]);
}

template <typename Predict>
bool allLanesFollow(const Request& request, Predict addressOf) {
    bool follow = true;
    forEachLane(request.mask,
                [&](int lane) { follow = follow && request.addresses[lane] == addressOf(lane); });
    return follow;
}

bool findStride(const Request& request, Pattern& pattern) {
    const int first = std::countr_zero(request.mask);
    const int second = std::countr_zero(request.mask & (request.mask - 1));
    pattern.stride = distanceBetween(request, first, second) / (second - first);
    return allLanesFollow(request, [&](int lane) {
        return request.addresses[first] + static_cast<std::uint64_t>(lane - first) *
                                              static_cast<std::uint64_t>(pattern.stride);
    });
}

bool findRuns(const Request& request, Pattern& pattern) {
    for (int length = 2; length < kWarpLanes; ++length) {
        const LaneMask needed = 3U | LaneMask{1} << length;
        if ((request.mask & needed) != needed)
            continue;
        pattern.stride = distanceBetween(request, 0, 1);
        pattern.runStride = distanceBetween(request, 0, length);
        pattern.runLanes = length;
        const bool follow = allLanesFollow(request, [&](int lane) {
            return request.addresses[0] +
                   (lane % length) * static_cast<std::uint64_t>(pattern.stride) +
                   (lane / length) * static_cast<std::uint64_t>(pattern.runStride);
        });
        if (follow)
            return true;
    }
    return false;
}

std::string describeRuns(const Pattern& pattern) {
    const std::string within = counted(pattern.strideBytes(), "byte");
    const std::string between = counted(magnitudeOf(pattern.runStride), "byte");
    if (pattern.stride == 0) {
        return fmt::format("Groups of {} lanes want addresses {} apart", pattern.runLanes, between);
    }
    if (pattern.runStride == 0)
        return fmt::format("Lanes are {} apart and repeat every {} lanes", within,
                           pattern.runLanes);
    if (pattern.stride == pattern.width)
        return fmt::format("Lanes form runs of {} that are {} apart", pattern.runLanes, between);
    return fmt::format("Lanes are {} apart, in runs of {}", within, pattern.runLanes);
}

} // namespace

std::uint64_t Pattern::strideBytes() const {
    return magnitudeOf(stride);
}

bool Pattern::gapped() const {
    return (kind == Kind::Strided || kind == Kind::Runs) &&
           strideBytes() > static_cast<std::uint64_t>(width);
}

bool Pattern::dense() const {
    return spanBytes == static_cast<std::uint64_t>(distinctAddresses) * width;
}

Pattern patternOf(const Request& request) {
    Pattern pattern;
    std::map<std::uint64_t, int> lanesAt;
    forEachLane(request.mask, [&](int lane) {
        pattern.mostLanesOnOneAddress =
            std::max(pattern.mostLanesOnOneAddress, ++lanesAt[request.addresses[lane]]);
    });
    if (lanesAt.empty())
        return pattern;
    pattern.lanes = std::popcount(request.mask);
    pattern.width = request.bytes;
    pattern.distinctAddresses = static_cast<int>(lanesAt.size());
    pattern.lowest = lanesAt.begin()->first;
    pattern.spanBytes = lanesAt.rbegin()->first - pattern.lowest + request.bytes;

    if (pattern.distinctAddresses == 1)
        pattern.kind = Pattern::Kind::Uniform;
    else if (findStride(request, pattern))
        pattern.kind = Pattern::Kind::Strided;
    else if (pattern.dense() && pattern.distinctAddresses == pattern.lanes)
        pattern.kind = Pattern::Kind::Shuffled;
    else if (findRuns(request, pattern))
        pattern.kind = Pattern::Kind::Runs;
    return pattern;
}

std::string describe(const Pattern& pattern) {
    const std::string span = formatCount(pattern.spanBytes);
    switch (pattern.kind) {
    case Pattern::Kind::Uniform:
        if (pattern.lanes == 1)
            return "One lane wants " + counted(pattern.width, "byte");
        return fmt::format("All {} lanes want the same {}", pattern.lanes,
                           pattern.width == 1 ? "byte" : counted(pattern.width, "byte"));
    case Pattern::Kind::Strided:
        if (!pattern.dense() && pattern.strideBytes() == static_cast<std::uint64_t>(pattern.width))
            return fmt::format("Only {} lanes take part, and those between them are idle",
                               pattern.lanes);
        if (!pattern.dense())
            return fmt::format("Lanes are {} apart", counted(pattern.strideBytes(), "byte"));
        return fmt::format("Lanes want {} consecutive bytes{}", span,
                           pattern.stride < 0 ? " in reverse" : "");
    case Pattern::Kind::Shuffled:
        return fmt::format("Lanes want {} consecutive bytes in a shuffled order", span);
    case Pattern::Kind::Runs:
        return describeRuns(pattern);
    case Pattern::Kind::Scattered:
        break;
    }
    return fmt::format("Lanes want {} spread over {}",
                       counted(pattern.distinctAddresses, "address"),
                       formatBytes(pattern.spanBytes));
}

} // namespace warpscope::explaining
