#pragma once

#include "model/ptx/code/arrays.h"
#include "model/ptx/code/flow.h"

namespace warpscope::ptx {

/// What holds of a value in every thread of every launch.
struct KnownBits {
    std::uint64_t mask = 0;
    std::uint64_t value = 0; ///< Zero outside the mask.

    /// How many of the lowest bits are known, and how many are known to be zero.
    int lowKnown() const { return std::countr_one(mask); }
    int lowZeros() const { return std::countr_one(mask & ~value); }
    bool operator==(const KnownBits&) const = default;
};

/// What the assembler can prove from the arithmetic alone. It knows where it put each shared and
/// local variable, and nothing of arguments, thread indices or the launch's shape.
class BitAnalysis {
public:
    BitAnalysis(const Flow& flow, const Arrays& arrays);

    KnownBits of(const ir::Operand& operand) const;
    KnownBits ofAddress(const Step& access) const;

private:
    KnownBits resultOf(const Step& step) const;

    const Arrays& arrays;
    std::vector<std::optional<KnownBits>> registers; ///< Empty until a write is seen.
};

} // namespace warpscope::ptx
