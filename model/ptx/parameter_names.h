#pragma once

// PTX numbers a kernel's parameters. The source, where it is at hand, names them.

#include "model/ptx/code/job.h"
#include "model/ptx/project/declarations.h"

namespace warpscope::ptx {

struct ParameterName {
    std::string name;        ///< Empty if it is not known.
    bool isAccessor = false; ///< One of PyTorch's: a pointer, and then a 64-bit size for each axis.
};

using ParameterNames = std::vector<ParameterName>;

/// None for a null declaration.
ParameterNames parameterNamesOf(const Declaration* kernel);
/// From the text of the CUDA or Triton file that a kernel of PTX was compiled from.
ParameterNames parameterNamesIn(std::string_view source, bool isPython, const Module& module,
                                const Function& kernel);

/// "param_2", or "param_2_8" for the member at offset 8.
std::string genericNameOf(const Slot& slot);
/// "shape" for a whole parameter or for its only pointer, "shape_8" for the member at offset 8, and
/// "gates_size_1" for a size of an accessor. Empty if the parameter's name is not known.
std::string sourceNameOf(const Slot& slot, std::span<const Slot> all, const ParameterNames& names,
                         const Module& module, const Function& kernel);
/// "gates_size_1", the input that gives `gates.size(1)`.
std::string accessorSizeName(const std::string& accessor, std::uint64_t axis);

} // namespace warpscope::ptx
