#include "model/memory/address_map.h"

// The warps of an SM get adjacent frames, as on the hardware, so that their lines spread over the
// sets. A local address carries the frame's size, which lets it be taken apart again:
//
//   window (4 bits) | words per frame (14) | SM (10) | slot * lines per warp + word (29) | byte (7)
//
// Zero words stand for a frame of unknown size, which gets room for the largest.

namespace warpscope {
namespace {

constexpr int kWindowShift = 60;
constexpr int kFrameWordsShift = 46;
constexpr int kSmShift = 36;
constexpr std::uint64_t kMaxPackedWords = (1 << (kWindowShift - kFrameWordsShift)) - 1;
constexpr std::uint64_t kSmMask = (1 << (kFrameWordsShift - kSmShift)) - 1;
constexpr std::uint64_t kSmBytes = 1ULL << kSmShift;
/// Odd, so that equal offsets of different warps fall in different sets.
constexpr std::uint64_t kUnknownFrameLines = kMaxFrameBytes / 4 + 37;
constexpr std::uint64_t kSlotsPerSm = kSmBytes / kLineBytes / kUnknownFrameLines;

std::uint64_t bytesPerWarp(std::uint64_t frameWords) {
    return (frameWords == 0 ? kUnknownFrameLines : frameWords) * kLineBytes;
}

} // namespace

std::uint64_t localAddressOf(const Issuer& issuer, std::uint64_t frameBytes, std::uint64_t offset) {
    std::uint64_t frameWords = (frameBytes + 3) / 4;
    if (frameWords > kMaxPackedWords || offset / kLineBytes >= frameWords)
        frameWords = 0;
    return kLocalWindow + (frameWords << kFrameWordsShift) + ((issuer.sm & kSmMask) << kSmShift) +
           issuer.slot % kSlotsPerSm * bytesPerWarp(frameWords) + offset;
}

std::optional<LocalPlace> localPlaceOf(std::uint64_t address) {
    if (address < kLocalWindow)
        return std::nullopt;
    const std::uint64_t warpBytes = bytesPerWarp(address >> kFrameWordsShift & kMaxPackedWords);
    const std::uint64_t inSm = address % kSmBytes;
    return LocalPlace{static_cast<int>(address >> kSmShift & kSmMask),
                      static_cast<int>(inSm / warpBytes),
                      inSm % warpBytes / kLineBytes * 4 + address % 4};
}

std::optional<std::uint64_t> constantOffsetOf(std::uint64_t address) {
    if (address < kConstantWindow || address >= kLocalWindow)
        return std::nullopt;
    return address - kConstantWindow;
}

} // namespace warpscope
