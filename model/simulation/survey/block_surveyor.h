#pragma once

// Runs one block on the real executor, and learns from it what many blocks do, at a cost that does
// not grow with the length of their loops.
//
// Beside each register it keeps the strides of repeats.h. In a loop it measures how far the
// registers move in one turn, and runs a second turn with those strides on a new axis. If they move
// as far again, then by induction they do so for the axis's whole extent, and the warp leaps there.
// The block's index is three more axes, whose extents give a box of blocks that all do the same.

#include "model/base/control.h"
#include "model/executor/block_executor.h"
#include "model/simulation/survey/repeats.h"

namespace warpscope {

/// A request with all its repeats. Time counts the requests and barriers of its warp.
struct RepeatedRequest {
    Request first;
    Strides strides{}; ///< Of its addresses.
    std::array<std::uint64_t, kMaxAxes> counts{1, 1, 1, 1, 1, 1, 1, 1};
    std::array<double, kMaxAxes> periods{};
    double time = 0;
    std::size_t warp = 0; ///< In its block.
    std::size_t array = 0;
    std::uint64_t reachBytes = 0; ///< Of the first, into the array. Zero if it lies outside.
};

/// What one block does, besides its requests.
struct BlockWork {
    double steps = 0; ///< That the executor takes.
    double instructions = 0;
    double flops = 0;
    double barriers = 0;
    double events = 0; ///< Its warps' requests and arrivals at barriers.

    static constexpr std::array kFields{&BlockWork::steps, &BlockWork::instructions,
                                        &BlockWork::flops, &BlockWork::barriers,
                                        &BlockWork::events};
    void add(const BlockWork& more, double times);
    static BlockWork of(const ir::Effort& effort);
};

struct BlockSurvey {
    Dim3 box; ///< The blocks, from this one on, that do the same.
    BlockWork work;
    double duration = 0; ///< The events of its longest warp.
    std::vector<double> warpEvents;
    std::vector<RepeatedRequest> requests;
};

/// The launch must not write global values that matter. A loop that is proved endless is an
/// InputError.
class BlockSurveyor {
public:
    /// Of the surveyor's own work, and of the block's.
    struct Limits {
        double steps = 0; ///< Spent by the surveyor.
        double instructions = 0;
        std::size_t requests = 0; ///< Zero keeps none.
    };

    BlockSurveyor(ir::LaunchContext& context, const Control& control);

    /// From now on, boxes lie in this grid. It is the launch's, or a folding of a flat one.
    void takeGridAs(const Dim3& grid) { grid_ = grid; }

    /// Nothing if a limit is passed. The surveyor then serves only to say where.
    std::optional<BlockSurvey> survey(std::uint64_t block, const Dim3& largestBox,
                                      const Limits& limits);
    /// In all its surveys, in the executor's steps.
    double spent() const { return spent_; }
    const ir::BlockExecutor& executor() const { return executor_; }

private:
    /// A loop that the running warp has gone round.
    struct Loop {
        ir::BlockId header = 0;
        ir::BlockId latch = 0;
        std::size_t failures = 0;
        std::uint64_t turnsLeft = 0; ///< Until the next look at it.
        LaneMask active = 0;
        std::vector<ir::Slot> registers; ///< That are live at its header. The next three follow it.
        std::vector<ir::Lanes> values;
        std::vector<std::uint64_t> deltas;
        std::vector<Strides> strides;
        std::optional<int> axis; ///< During the turn that tests the deltas.
        std::size_t firstRequest = 0;
        BlockWork workBefore;
    };

    struct WarpNotes {
        std::vector<Strides> strides; ///< By slot.
        std::vector<Loop> loops;
        double events = 0;
        double barriers = 0;
        WarpEvent state = WarpEvent::Yield;
    };

    bool runWarps();
    WarpEvent runWarp(int number);
    std::optional<WarpEvent> runStep(ir::Warp& warp);
    bool withinLimits();
    void watchForCycles(int warp);
    BlockWork workSoFar() const;

    Strides stridesOf(ir::Slot slot) const;
    void setStrides(const ir::Warp& warp, ir::Slot slot, const Strides& strides);
    void follow(const ir::CodeStep& step, const ir::Warp& warp);
    Strides stridesOfBlockIndex(ir::SpecialRegister which) const;
    void followAccess(const ir::CodeStep& step, const ir::Warp& warp);
    void confineToTensor(const ir::CodeStep& step, const ir::Warp& warp);
    void confineToArray(const ir::CodeStep& step, const ir::Warp& warp);

    void leaveLoops(std::optional<ir::BlockId> forBlock);
    void goRound(ir::Warp& warp, ir::BlockId header, ir::BlockId latch);
    void remember(Loop& loop, const ir::Warp& warp) const;
    std::optional<std::vector<std::uint64_t>> deltasOf(const Loop& loop,
                                                       const ir::Warp& warp) const;
    bool beginTest(Loop& loop, const ir::Warp& warp);
    std::uint64_t endTest(Loop& loop, ir::Warp& warp);
    void leap(const Loop& loop, ir::Warp& warp, int axis, std::uint64_t extent);

    ir::LaunchContext& context_;
    const ir::Code& code_;
    const Control& control_;
    ir::BlockExecutor executor_;
    Dim3 grid_;
    /// Values pass through the block's memory or its barriers, so its warps must take turns.
    bool warpsInteract_;
    std::uint64_t block_ = 0;
    Limits limits_;
    double spent_ = 0;
    double spentBefore_ = 0; ///< This survey.
    double nextWatch_ = 0;
    std::uint64_t changesAtWatch_ = 0;
    Repeats repeats_;
    std::vector<WarpNotes> warps_;
    WarpNotes* notes_ = nullptr; ///< Of the running warp.
    BlockWork leapt_;            ///< Work that the executor has not counted for this block.
    WarpRequest issued_;
    RepeatedRequest pending_; ///< Of the step that is being run.
    std::vector<RepeatedRequest> requests_;
};

} // namespace warpscope
