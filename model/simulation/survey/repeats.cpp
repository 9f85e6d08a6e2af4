#include "model/simulation/survey/repeats.h"

#include <algorithm>
#include <utility>

namespace warpscope {

void Repeats::open(int axis, std::uint64_t extent) {
    extents_[axis] = extent;
    open_ |= extent > 1 ? 1U << axis : 0;
}

std::uint64_t Repeats::close(int axis) {
    const auto sideOf = [axis](Room& room) -> std::uint64_t& {
        return static_cast<std::int64_t>(room.strides[axis]) < 0 ? room.fall : room.rise;
    };
    std::uint64_t extent = (open_ >> axis & 1) != 0 ? extents_[axis] : 1;
    for (Room& room : rooms_)
        if (room.strides[axis] != 0 && sideOf(room) != kUnlimited)
            extent = std::min(extent, sideOf(room) / magnitudeOf(room.strides[axis]) + 1);
    pin(axis);
    for (Room& room : std::exchange(rooms_, {})) {
        if (sideOf(room) != kUnlimited)
            sideOf(room) -= (extent - 1) * magnitudeOf(room.strides[axis]);
        confine(effective(room.strides), room.fall, room.rise);
    }
    return extent;
}

Strides Repeats::effective(Strides strides) const {
    for (int axis = 0; axis < kMaxAxes; ++axis)
        strides[axis] &= 0 - std::uint64_t{open_ >> axis & 1};
    return strides;
}

void Repeats::pin(const Strides& strides) {
    for (int axis = 0; axis < kMaxAxes; ++axis)
        if (strides[axis] != 0)
            pin(axis);
}

void Repeats::confine(const Strides& strides, std::uint64_t fall, std::uint64_t rise) {
    // Strides that differ in each turn of a loop would make the list as long as the loop.
    constexpr std::size_t kMostRooms = 64;
    if (!moves(strides))
        return;
    if (const auto same = std::ranges::find(rooms_, strides, &Room::strides);
        same != rooms_.end()) {
        same->fall = std::min(same->fall, fall);
        same->rise = std::min(same->rise, rise);
    } else if (rooms_.size() < kMostRooms) {
        rooms_.push_back({strides, fall, rise});
    } else {
        pin(strides);
    }
}

} // namespace warpscope
