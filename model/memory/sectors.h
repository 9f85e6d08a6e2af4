#pragma once

// Arithmetic on the sectors of a line.

#include "model/memory/outcome.h"

namespace warpscope {

inline constexpr SectorMask kWholeLine = 0xF;
inline constexpr int kWordBytes = 4;

constexpr std::uint64_t lineOf(std::uint64_t address) {
    return address & ~std::uint64_t{kLineBytes - 1};
}

/// Looks the count up in a constant, since portable builds have no popcount instruction.
constexpr std::uint32_t countSectors(SectorMask sectors) {
    return (0x4332322132212110ULL >> (4 * sectors)) & 0xF;
}

/// With the other sectors of each aligned unit of 32, 64 or 128 bytes that they lie in.
constexpr SectorMask widenedTo(int unitBytes, SectorMask sectors) {
    if (unitBytes == kSectorBytes || sectors == 0)
        return sectors;
    if (unitBytes == kLineBytes)
        return kWholeLine;
    return sectors | (sectors & 0b0101) << 1 | (sectors & 0b1010) >> 1;
}

/// The sectors of which every byte is set.
constexpr SectorMask fullSectors(const LineBytes& bytes) {
    SectorMask full = 0;
    for (int sector = 0; sector < kSectorsPerLine; ++sector)
        full |= static_cast<int>(bytes[sector] == ~std::uint32_t{0}) << sector;
    return full;
}

} // namespace warpscope
