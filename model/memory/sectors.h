#pragma once

// Arithmetic on the sectors of a line.

#include "model/memory/outcome.h"

namespace warpscope {

inline constexpr SectorMask kWholeLine = 0xF;
inline constexpr int kWordBytes = 4;

constexpr std::uint64_t lineOf(std::uint64_t address) {
    return address & ~std::uint64_t{kLineBytes - 1};
}

/// Portable builds have no popcount instruction.
inline constexpr std::array<std::uint8_t, 16> kSectorCounts{0, 1, 1, 2, 1, 2, 2, 3,
                                                            1, 2, 2, 3, 2, 3, 3, 4};

constexpr std::uint32_t countSectors(unsigned sectors) {
    return kSectorCounts[sectors];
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
#pragma GCC unroll 4
    for (int sector = 0; sector < kSectorsPerLine; ++sector)
        full |= static_cast<int>(bytes[sector] == ~std::uint32_t{0}) << sector;
    return full;
}

} // namespace warpscope
