#pragma once

#include "model/ir/passes/timing/unrolled_code.h"

namespace warpscope::ir::timing {

/// The array that each pointer of a specialised kernel points into, as far as the code shows.
class Targets {
public:
    Targets(const Kernel& kernel, const Launch& launch, const std::vector<Array>& arrays);

    Target of(const Operand& pointer) const;
    Target ofAccess(const Instruction& access) const;

private:
    ArrayId arrayNamedBy(const Operand& operand) const;

    const Kernel& kernel_;
    std::vector<Target> ofArrays_;
    std::vector<ArrayId> ofRegisters_;
};

/// Whether the compiler must assume that the store changes what the load reads.
bool mayChange(const Target& store, const Target& load);

} // namespace warpscope::ir::timing
