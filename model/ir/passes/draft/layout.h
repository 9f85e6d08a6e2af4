#pragma once

#include "model/ir/ir.h"

#include <optional>
#include <set>

namespace warpscope::passes {

/// Where a program's arrays lie, as far as the compiler knows.
class Layout {
public:
    explicit Layout(std::vector<ir::Array>& arrays, std::uint64_t dynamicSharedBytes = 0)
        : arrays(arrays), dynamicBytes(dynamicSharedBytes) {}

    ir::Array& operator[](ir::ArrayId id) { return arrays[id]; }
    const ir::Array& operator[](ir::ArrayId id) const { return arrays[id]; }
    /// The number that a pointer operand stands for in shared, local or constant memory.
    std::optional<std::uint64_t> offsetOf(const ir::Operand& pointer) const;
    /// Lets an aligned access of that width overhang the array's last element.
    void padTo(ir::ArrayId id, std::uint64_t widthBytes);

protected:
    std::vector<ir::Array>& arrays;
    std::uint64_t dynamicBytes;
    std::set<ir::ArrayId> reachedByPointers; ///< As global ones are, whatever their space.
};

} // namespace warpscope::passes
