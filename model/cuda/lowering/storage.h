#pragma once

// Makes the program's arrays, and lays out a kernel's shared and local memory.

#include "model/cuda/lowering/context.h"

namespace warpscope::source {

using Fill = decltype(ir::Array::fill);

/// Gives the bytes, and zeros after them.
Fill fillFrom(std::vector<std::byte> image);

/// Appends an array for an object of the type. One of unknown size is as large as it is reached.
ir::ArrayId addArray(Context& c, const std::string& name, Space space, const CType& type,
                     SourceRange declaration);
/// An array of the current kernel, made once for each `owner` and type.
ir::ArrayId kernelArray(Context& c, Space space, const CType& type, const void* owner,
                        Placement placement);
/// An object in the thread's own memory.
Value threadArray(Context& c, const CType& type, const void* owner, Span span, const Token* name);
Value sharedVariable(Context& c, const Declaration& declaration, const Declarator& declarator,
                     const CType& type);
/// A __device__, __constant__ or static variable, which all kernels share.
Value staticVariable(Context& c, const Declaration& declaration, const Declarator& declarator,
                     const CType& type);
/// The buffer that a `//@ buffer` line declares under the name, or null.
const Value* bufferNamed(const Context& c, const std::string& name);

/// Gives the kernel's shared and local arrays their bases.
void layOutKernelArrays(Context& c, ir::Kernel& kernel);
/// The array that a constant pointer points into.
ir::ArrayId arrayOf(Operand pointer);
ir::Type firstScalarOf(const CType& type);

} // namespace warpscope::source
