#pragma once

// How long a launch might take. It is an estimate from the busiest unit, not a cycle-level
// simulation, and must be labelled as one wherever it is shown.

#include "model/simulation/counts/report.h"

namespace warpscope {

enum class Bottleneck { Issue, L1AndBanks, L2, Dram, Latency };
inline constexpr int kBottleneckCount = 5;

/// "instruction issue", "L1 and banks", "L2", "DRAM" or "latency"
const char* nameOf(Bottleneck bottleneck);

struct Roofline {
    double peakFlopsPerSecond = 0; ///< FP32, with a multiply-add counting two.
    double dramBytesPerSecond = 0;

    /// Where the bandwidth's slope meets the arithmetic's roof.
    double ridgeFlopPerByte() const { return peakFlopsPerSecond / dramBytesPerSecond; }
    double flopsPerSecondAt(double flopPerByte) const {
        return flopPerByte < ridgeFlopPerByte() ? flopPerByte * dramBytesPerSecond
                                                : peakFlopsPerSecond;
    }
};

Roofline rooflineOf(const Gpu& gpu);

struct TimeEstimate {
    double seconds = 0;       ///< With the launch's own cost.
    double launchSeconds = 0; ///< What even an empty kernel takes.
    /// What each unit would need if it alone set the pace, indexed by Bottleneck.
    std::array<double, kBottleneckCount> unitSeconds{};
    Bottleneck bottleneck = Bottleneck::Issue;
    double flops = 0;
    double dramBytes = 0;

    double secondsOf(Bottleneck unit) const { return unitSeconds[static_cast<int>(unit)]; }
    bool mostlyLaunch() const { return seconds < 2 * launchSeconds; }
    /// Per byte of DRAM traffic. Zero if there is none.
    double flopPerByte() const { return dramBytes > 0 ? flops / dramBytes : 0; }
    double flopsPerSecond() const { return seconds > 0 ? flops / seconds : 0; }
};

TimeEstimate estimateTime(const Machine& machine, const LaunchReport& launch);
/// The launches one after another.
TimeEstimate estimateTime(const Machine& machine, const Report& report);

/// "6.4 µs", "1.2 ms"
std::string formatSeconds(double seconds);

} // namespace warpscope
