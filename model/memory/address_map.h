#pragma once

// Where local and constant memory lie among the addresses that the caches see. Both are far above
// any global address.

#include "model/memory/request.h"

namespace warpscope {

inline constexpr std::uint64_t kConstantWindow = 0xEULL << 60;
inline constexpr std::uint64_t kLocalWindow = 0xFULL << 60;
/// Offsets in a thread's frame wrap at 16 MB, like the hardware's local window.
inline constexpr std::uint64_t kMaxFrameBytes = 1 << 24;

/// Neighbouring lanes own neighbouring words. Counts from the start of the warp's local memory.
constexpr std::uint64_t interleaved(std::uint64_t frameOffset, int lane) {
    return frameOffset % kMaxFrameBytes / 4 * kLineBytes + 4 * lane + frameOffset % 4;
}

/// Places an interleaved offset of one warp. `frameBytes` is a thread's frame, or zero if unknown.
std::uint64_t localAddressOf(const Issuer& issuer, std::uint64_t frameBytes, std::uint64_t offset);

/// Which warp's local memory a line belongs to, and the offset in its threads' frames.
struct LocalPlace {
    int sm = 0;
    int slot = 0;
    std::uint64_t frameOffset = 0;
};
std::optional<LocalPlace> localPlaceOf(std::uint64_t address);

/// For a line of L2: its offset in constant memory, if it is from there.
std::optional<std::uint64_t> constantOffsetOf(std::uint64_t address);

} // namespace warpscope
