#include "model/memory/placement.h"

#include "model/memory/line_index.h"
#include "model/memory/request.h"

#include <algorithm>
#include <cmath>

namespace warpscope {
namespace {

constexpr long kMostUnits = 256;

int unitsFor(double count) {
    return static_cast<int>(std::clamp(std::lround(count), 1L, kMostUnits));
}

int unitOf(std::uint64_t piece, int units) {
    return static_cast<int>((piece + (scrambled(piece / units) >> 40)) % units);
}

} // namespace

double l2SectorsPerCycleOf(const Gpu& gpu) {
    const double ofDram =
        1e3 * gpu.dramGbPerSecond * gpu.dramEfficiency / gpu.clockMhz / kSectorBytes;
    return std::max<double>(gpu.l2SectorsPerCycle, kSectorsReadPerSliceCycle * ofDram);
}

Placement::Placement(const Gpu& gpu)
    : slices_(unitsFor(l2SectorsPerCycleOf(gpu) / kSectorsReadPerSliceCycle)),
      channels_(unitsFor(1.0 * gpu.dramGbPerSecond / gpu.dramChannelGbPerSecond)),
      banks_(gpu.dramBanks), rowBytes_(gpu.dramRowBytes) {}

int Placement::sliceOf(std::uint64_t address) const {
    return unitOf(address / kPieceBytes, slices_);
}

DramPlace Placement::dramPlaceOf(std::uint64_t address) const {
    const std::uint64_t row = address / rowBytes_;
    return {unitOf(row, channels_), unitOf(row / channels_, banks_), row};
}

} // namespace warpscope
