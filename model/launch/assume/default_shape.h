#pragma once

// The launch shape when nobody gives one: the block that the kernel was written for, and a grid
// that covers its sizes.

#include "model/cuda/lowering/overloads.h"
#include "model/launch/assume/kernel_indexing.h"
#include "model/launch/request/planned_launch.h"

namespace warpscope::source {

/// By the dimensions that the kernel reads and the names of the file's constants.
Dim3 defaultBlock(const SourceUnit& unit, const KernelIndexing& indexing);
/// The default block, fitted to the kernel's shared arrays and launch bounds. These are known only
/// once its template arguments are.
Dim3 fittedBlock(Context& c, const KernelIndexing& indexing, const Instance& kernel, Dim3 block);
/// `kernel` is empty for PTX.
Dim3 defaultGrid(Context& c, const KernelIndexing& indexing, const Instance& kernel,
                 const PlannedLaunch& planned);

} // namespace warpscope::source
