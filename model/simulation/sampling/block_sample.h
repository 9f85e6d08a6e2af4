#pragma once

// Estimates a launch that is too large to finish, from blocks run alone to their end.
//
// Blocks on the grid's faces, edges and corners often differ from the rest, so each of those
// regions is sampled apart. Within a region the picks follow a low-discrepancy sequence, which
// covers trends such as a triangular loop better than random picks and does not fall in step with
// periodic ones.

#include "model/base/control.h"
#include "model/executor/launch_context.h"
#include "model/simulation/counts/report.h"

namespace warpscope {

struct LaunchEstimate {
    std::vector<Tally>
        tallies; ///< By site. Their traffic is that of blocks with an L1 to themselves.
    double instructions = 0;
    double flops = 0;
    double barriers = 0;
    double steps = 0; ///< That an exact run would take.
    double relativeError = 0;
    std::uint64_t requestsRun = 0;
};

/// Runs at least one block of each region, and more until `stepBudget` is spent.
LaunchEstimate sampleBlocks(ir::LaunchContext& context, const Machine& machine,
                            const Occupancy& occupancy, std::uint64_t stepBudget,
                            const Control& control);

/// Runs one block to its end, apart from the launch. An endless loop shows far sooner so.
void runBlockAlone(ir::LaunchContext& context, const Machine& machine, const Occupancy& occupancy,
                   std::uint64_t block, const Control& control);

/// Sets the launch's tallies, so far those of its first requests, to the estimate's demand. The
/// caches are taken to treat the rest as they treated the requests since `halfway`, when they were
/// warm.
void extrapolate(LaunchReport& launch, const std::vector<Tally>& halfway,
                 const LaunchEstimate& estimate);

/// When all the arrays fit in L2, none is read from DRAM twice, though the first blocks cannot show
/// it.
void limitDramReads(LaunchReport& launch, const std::vector<ArrayInfo>& arrays,
                    std::uint64_t l2Bytes);

} // namespace warpscope
