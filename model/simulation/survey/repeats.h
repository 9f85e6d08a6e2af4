#pragma once

// Most of a large launch repeats itself: the next block, or the next turn of a loop, takes the same
// branches with values that have moved by a fixed amount. Each way of repeating is an axis. A value
// has a stride along each axis, and an axis has an extent: the number of repeats for which all that
// was seen once is known to hold.

#include <array>
#include <cstdint>
#include <vector>

namespace warpscope {

/// The axes are blockIdx.z, y and x, and then the loops from the outermost inward.
inline constexpr int kBlockAxes = 3;
inline constexpr int kMaxAxes = 8;
inline constexpr std::uint64_t kUnlimited = ~std::uint64_t{0};

/// Modulo 2^64, like the registers.
using Strides = std::array<std::uint64_t, kMaxAxes>;

constexpr bool moves(const Strides& strides) {
    return strides != Strides{};
}

/// Of a stride that is read as signed.
constexpr std::uint64_t magnitudeOf(std::uint64_t stride) {
    return static_cast<std::int64_t>(stride) < 0 ? 0 - stride : stride;
}

/// The axes that are open, and what limits their extents.
class Repeats {
public:
    void open(int axis, std::uint64_t extent);
    /// Returns its extent. Inner axes close first, and take the room that they need.
    std::uint64_t close(int axis);
    bool anyOpen() const { return open_ != 0; }
    /// Without the strides along axes that no longer repeat.
    Strides effective(Strides strides) const;

    /// This axis does not repeat.
    void pin(int axis) { open_ &= ~(1U << axis); }
    /// Nor does any along which these strides move.
    void pin(const Strides& strides);
    void pinLoops() { open_ &= (1U << kBlockAxes) - 1; }
    /// A value with these effective strides may fall and rise by no more than this.
    void confine(const Strides& strides, std::uint64_t fall, std::uint64_t rise);

private:
    struct Room {
        Strides strides{};
        std::uint64_t fall = 0;
        std::uint64_t rise = 0;
    };

    unsigned open_ = 0; ///< A bit for each axis whose extent may be more than 1.
    std::array<std::uint64_t, kMaxAxes> extents_{};
    std::vector<Room> rooms_;
};

} // namespace warpscope
