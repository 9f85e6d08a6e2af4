#include "model/analysis/time_estimate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace warpscope {
namespace {

constexpr double kLaunchSeconds = 2.4e-6;
constexpr double kL2BytesPerSmCycle = 20;

Bottleneck busiestUnit(const TimeEstimate& estimate) {
    return static_cast<Bottleneck>(std::ranges::max_element(estimate.unitSeconds) -
                                   estimate.unitSeconds.begin());
}

} // namespace

const char* nameOf(Bottleneck bottleneck) {
    constexpr std::array kNames{"instruction issue", "L1 and banks", "L2", "DRAM", "latency"};
    return kNames[static_cast<int>(bottleneck)];
}

Roofline rooflineOf(const Gpu& gpu) {
    return {2e6 * gpu.fp32LanesPerSm * gpu.smCount * gpu.clockMhz, 1e9 * gpu.dramGbPerSecond};
}

TimeEstimate estimateTime(const Machine& machine, const LaunchReport& launch) {
    const Gpu& gpu = *machine.gpu;
    const auto [demand, traffic] = launch.counters().total();
    const double hertz = 1e6 * gpu.clockMhz;
    const double blocks = std::max<double>(1, launch.shape.grid.count());
    const double sms = std::min<double>(blocks, gpu.smCount);
    const double warps =
        std::min(blocks * launch.shape.warpsPerBlock(), sms * launch.occupancy.warpsPerSm);

    TimeEstimate estimate;
    estimate.flops = launch.flops;
    estimate.dramBytes = (traffic.dramReadSectors + traffic.dramWriteSectors) * kSectorBytes;
    const double l2Bytes =
        (traffic.l2ReadSectors + traffic.l2WriteSectors + traffic.l2AtomicSectors) * kSectorBytes;
    estimate.unitSeconds = {launch.warpInstructions / (sms * gpu.schedulersPerSm) / hertz,
                            demand.l1Cycles / sms / hertz,
                            l2Bytes / (kL2BytesPerSmCycle * gpu.smCount) / hertz,
                            estimate.dramBytes / rooflineOf(gpu).dramBytesPerSecond,
                            demand.requests / warps * gpu.l1LatencyCycles / hertz};
    estimate.bottleneck = busiestUnit(estimate);
    estimate.launchSeconds = kLaunchSeconds;
    estimate.seconds = kLaunchSeconds + estimate.secondsOf(estimate.bottleneck);
    return estimate;
}

TimeEstimate estimateTime(const Machine& machine, const Report& report) {
    TimeEstimate total;
    for (const LaunchReport& launch : report.launches) {
        const TimeEstimate estimate = estimateTime(machine, launch);
        total.seconds += estimate.seconds;
        total.launchSeconds += estimate.launchSeconds;
        total.flops += estimate.flops;
        total.dramBytes += estimate.dramBytes;
        for (int unit = 0; unit < kBottleneckCount; ++unit)
            total.unitSeconds[unit] += estimate.unitSeconds[unit];
    }
    total.bottleneck = busiestUnit(total);
    return total;
}

std::string formatSeconds(double seconds) {
    constexpr std::array kUnits{"s", "ms", "µs", "ns"};
    std::size_t unit = 0;
    for (; seconds < 0.9995 && unit + 1 < kUnits.size(); ++unit)
        seconds *= 1000;
    return fmt::format("{:.{}f} {}", seconds, seconds < 99.95 ? 1 : 0, kUnits[unit]);
}

} // namespace warpscope
