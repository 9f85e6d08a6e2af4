#pragma once

// Tells a long launch from one that never ends. It looks whenever no warp has finished for a while,
// and waits twice as long before it looks again.
//
// If loops depend on nothing that the launch writes to global memory, a block's loops are surveyed
// alone, which gives their length or proves them endless. Otherwise blocks may wait for each other,
// and the launch is endless only if all of them go round in circles while no value changes.

#include "model/base/control.h"
#include "model/executor/block_executor.h"

#include <set>

namespace warpscope {

/// Its checks throw InputError for a loop that is endless or past a limit.
class LoopWatch {
public:
    /// Of a block whose length can be worked out. It would take some minutes.
    static constexpr std::uint64_t kMaxBlockInstructions = 10'000'000'000;
    /// Where it cannot: of a block alone, or of blocks that neither finish nor change a value.
    static constexpr std::uint64_t kMaxUnforeseenSteps = 4'000'000'000;
    /// Of blocks that go on changing values, while none of their warps finishes.
    static constexpr std::uint64_t kMaxUnforeseenChanges = 50'000'000;
    static constexpr std::uint64_t kStepsBeforeFirstLook = 20'000'000;

    LoopWatch(ir::LaunchContext& context, const Control& control)
        : context_(context), control_(control) {}

    /// `steps` are those of the launch so far.
    void afterRound(const std::vector<ir::BlockExecutor*>& executors, std::uint64_t steps);
    /// For a launch that writes no global values that matter.
    void checkThatBlockEnds(std::uint64_t block);
    /// Of the longest block that was surveyed, or zero.
    double blockInstructions() const { return blockInstructions_; }

private:
    bool blocksAreIndependent();
    void watchTogether(const std::vector<ir::BlockExecutor*>& executors, std::uint64_t steps);
    void setWatching(const std::vector<ir::BlockExecutor*>& executors, bool watching);

    ir::LaunchContext& context_;
    const Control& control_;
    std::optional<ir::Code> loops_;
    std::set<std::uint64_t> blocksThatEnd_;
    double blockInstructions_ = 0;
    std::uint64_t finishedWarps_ = 0;
    std::uint64_t stepsAtLastFinish_ = 0;
    std::uint64_t patience_ = kStepsBeforeFirstLook; ///< In steps, until the next look.
    // Of blocks that may wait for each other.
    std::uint64_t changes_ = 0;
    std::optional<std::uint64_t> changesAtFirstLook_;
    std::uint64_t stepsAtLastChange_ = 0;
    std::uint64_t quietUntilWatch_ = 0;
    std::optional<std::uint64_t> watchedRounds_;
    std::uint64_t stepsAtWatch_ = 0;
};

} // namespace warpscope
