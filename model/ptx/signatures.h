#pragma once

#include "model/launch/launch_plan.h"
#include "model/ptx/code/job.h"

namespace warpscope::ptx {

/// The kernels of a PTX file, as the launch planner wants them.
struct Signatures {
    std::vector<source::KernelSignature> kernels;
    std::map<std::string, const Function*> functions; ///< By the name in the signature.
};

/// A kernel goes by its name in the CUDA source, unless two share it or the user wrote its symbol.
Signatures signaturesOf(const Module& module, const source::SourceUnit& unit);

/// "param_2", or "param_2_8" for the member at offset 8.
std::string genericNameOf(const Slot& slot);

} // namespace warpscope::ptx
