#pragma once

#include <cstdint>

namespace warpscope {

struct Dim3 {
    std::uint64_t x = 1;
    std::uint64_t y = 1;
    std::uint64_t z = 1;

    std::uint64_t count() const { return x * y * z; }
    /// The coordinates of a linear index, with x varying fastest.
    Dim3 coordinatesOf(std::uint64_t index) const {
        return {index % x, index / x % y, index / x / y};
    }
    bool operator==(const Dim3&) const = default;
};

} // namespace warpscope
