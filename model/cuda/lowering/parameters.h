#pragma once

// A struct that is passed by value lies in constant memory, and a kernel that only reads it does so
// there. So does a copy that is only read, such as a function's own parameter. Only a struct that
// is written, or whose address escapes, gets a copy for each thread.
//
// Lowering first takes every such struct to be only read, and leaves out the stores that would
// fill it. If the finished code shows otherwise, the kernel is lowered again.

#include "model/cuda/lowering/context.h"

namespace warpscope::source {

/// Declares the kernel's parameter, and gives the kernel a register for each of its scalars.
Value declareKernelParameter(Context& c, const ParameterSyntax& syntax);

/// Whether storing `parts` would only fill the whole object with a parameter that is read in
/// place. If so, the object stands for that parameter from now on.
bool standsForParameter(Context& c, const Value& object, std::span<const Operand> parts);
/// The kernel's own registers, if the object lies at a fixed place in such a parameter.
std::optional<std::vector<Operand>> parameterValuesAt(const Context& c, const Value& object,
                                                      std::span<const ScalarPart> scalars);

/// For a finished attempt. Returns false if a parameter needs a copy after all, which asks for
/// another attempt. Those in `gridConstants` are never copied.
bool placeParameters(Context& c, const std::set<ir::ArrayId>& gridConstants);

} // namespace warpscope::source
