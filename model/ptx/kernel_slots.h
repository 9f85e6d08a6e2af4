#pragma once

#include "model/ptx/code/job.h"

namespace warpscope::ptx {

/// A slot per scalar parameter, and per member of a struct that the kernel reads. PTX does not say
/// which are pointers: they are those that an address is computed from.
std::vector<Slot> slotsOf(const Module& module, const Function& kernel);

} // namespace warpscope::ptx
