#pragma once

#include "model/simulation/simulate.h"

namespace warpscope {

/// A buffer's values are written into the program when no plain expression gives them.
inline constexpr std::uint64_t kMaxEmbeddedBufferBytes = 32 << 20;

/// A CUDA program that needs nothing else, and makes the buffers and launches of a run.
struct MeasureProgram {
    std::string text;
    std::vector<std::string> compilerFlags; ///< For nvcc, apart from the architecture.
    Diagnostics diagnostics;                ///< What the program cannot reproduce.
};

/// The run must be complete, since it sizes the buffers that nobody declared. Throws InputError
/// for a trace.
MeasureProgram writeMeasureProgram(const Run& run, const Control& control = {});

/// Nsight Compute's arguments, up to the program's name.
std::vector<std::string> profilerArguments();

} // namespace warpscope
