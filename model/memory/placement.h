#pragma once

// Which slice of L2 and which part of DRAM serve an address. NVIDIA publishes neither, so both are
// assumed: neighbouring pieces go to neighbouring units, and each round of pieces starts at a
// pseudo-random unit, so that no stride camps on one.

#include "model/gpu/gpu.h"

namespace warpscope {

/// A slice of L2 reads so many sectors a cycle, and writes one.
inline constexpr int kSectorsReadPerSliceCycle = 2;

/// Whether L2 has two partitions, between which a line must cross the first time that it is read.
inline bool hasPartitions(const Gpu& gpu) {
    return gpu.l2UsableBytes < gpu.l2Bytes;
}
/// The GPU's figure, or else enough to keep up with DRAM.
double l2SectorsPerCycleOf(const Gpu& gpu);

struct DramPlace {
    int channel = 0;
    int bank = 0;
    std::uint64_t row = 0; ///< Counted over all banks and channels.
};

class Placement {
public:
    Placement() = default;
    explicit Placement(const Gpu& gpu);

    int slices() const { return slices_; }
    int channels() const { return channels_; }
    /// L2 gives each slice pieces of so many bytes. On the H200, atomics within one piece are
    /// hardly faster than within one line.
    static constexpr std::uint64_t kPieceBytes = 512;

    int sliceOf(std::uint64_t address) const;
    DramPlace dramPlaceOf(std::uint64_t address) const;

private:
    int slices_ = 1;
    int channels_ = 1;
    int banks_ = 1;
    std::uint64_t rowBytes_ = 1;
};

} // namespace warpscope
