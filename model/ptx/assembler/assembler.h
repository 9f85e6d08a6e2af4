#pragma once

// What NVIDIA's assembler, ptxas, does to the memory instructions of PTX. The rules are read off
// the machine code of CUDA 13.0, and docs/compiled.md lists them.

#include "model/ptx/code/job.h"

namespace warpscope::ptx {

/// Unrolls the short loops of fixed count that touch shared memory.
void unrollLoops(Code& code, const Control& control);
/// Shrinks a vector load to the elements that are used.
void narrowLoads(Code& code);
/// Joins adjacent shared or local accesses whose alignment can be proved.
void mergeAccesses(Code& code, const Job& job);
/// Lets one lane speak for those that update one integer, and turns the shared atomics that the
/// hardware lacks into loops.
void rewriteAtomics(Code& code, const Job& job);

} // namespace warpscope::ptx
