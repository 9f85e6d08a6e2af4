#pragma once

#include <cstdint>
#include <type_traits>

namespace warpscope {

/// How many units it takes to hold a value that is not negative.
template <typename Value, typename Unit>
constexpr std::common_type_t<Value, Unit> dividedUp(Value value, Unit unit) {
    return (value + unit - 1) / unit;
}

/// To a multiple of the unit.
template <typename Value, typename Unit>
constexpr std::common_type_t<Value, Unit> roundedUp(Value value, Unit unit) {
    return dividedUp(value, unit) * unit;
}

/// The largest power of two that divides a number.
constexpr std::uint64_t lowestBitOf(std::uint64_t value) {
    return value & (0 - value);
}

} // namespace warpscope
