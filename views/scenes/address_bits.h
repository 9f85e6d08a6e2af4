#pragma once

#include "views/scenes/scene.h"

namespace warpscope::scenes {

/// Some bits of an address, and what they choose.
struct AddressField {
    QString name; ///< "bank"
    int lowestBit = 0;
    int bits = 0; ///< Zero for all the bits from the lowest up.
    std::uint64_t value = 0;
};

/// Of one lane's address, from the top bits down. Global and constant addresses count from their
/// array's start, which is aligned to a line, and local ones from the warp's own memory.
std::vector<AddressField> fieldsOfLane(const Run& run, const Step& step, int lane);

/// "byte 24 × 4 = 96", and for local memory where interleaving puts it.
QString byteWorkingOf(const Run& run, const Step& step, int lane);

} // namespace warpscope::scenes
