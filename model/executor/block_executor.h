#pragma once

#include "model/executor/block_memory.h"
#include "model/executor/cycle_finder.h"

namespace warpscope::ir {

/// Runs the warps of one block after another, each up to its next request, barrier or end.
class BlockExecutor final : public BlockSlot {
public:
    using BlockSupply = std::function<std::optional<std::uint64_t>()>;

    BlockExecutor(LaunchContext& context, int sm, BlockSupply supply);

    std::optional<std::uint64_t> startNextBlock() override;
    WarpEvent advance(int warp, int worker, WarpRequest& request) override;
    void releaseBarrier() override;

    /// Starts to bring the warps into the host's cache, which those of other SMs have filled.
    void prefetchWarps() const;

    /// The warps of the block that has just started write down what they do, one trail each.
    /// Without trails, they stop doing so.
    void leaveTrails(std::span<Trail> trails);

    // One instruction at a time, for a caller that follows the values. It yields only at a poll.
    /// Gives the warp active lanes if it has none, as at its start or after a barrier. It stays
    /// without any while it must wait.
    Warp& wake(int warp);
    std::optional<WarpEvent> step(Warp& warp, WarpRequest& request);

    /// Starts afresh, or stops, looking for warps that come back to an earlier state. It is slow.
    void watchForCycles(bool watches);
    /// Whether the warp goes round for ever, unless a value in memory changes.
    bool cycles(int warp) const { return !cycles_.empty() && cycles_[warp].found(); }
    /// The same of the whole block: each warp cycles, or waits at a barrier for one that does.
    bool isStuck() const;
    /// Counts the values that the stores of this slot's blocks have changed.
    std::uint64_t changes() const { return memory_.changes; }

    /// Stops the run, blaming the loop of a warp that cycles.
    [[noreturn]] void failAsEndless() const;
    [[noreturn]] void failAsEndless(const Warp& warp, std::uint32_t loopStep) const;
    /// Stops the run, blaming the loop of the warp that has run longest. `why` follows its thread.
    [[noreturn]] void failAtLimit(std::string_view why) const;
    bool isRunning() const { return liveWarps_ > 0; }
    std::uint64_t steps() const { return steps_; }
    std::uint64_t block() const { return block_; }
    const BlockMemory& memory() const { return memory_; }

private:
    using Worker = LaunchContext::Worker;

    /// Threads that left the kernel since the last barrier.
    struct Departure {
        int thread = 0;
        bool early = false;
        std::optional<std::uint32_t> lastRequestStep;
    };

    void moveTo(int workerNumber);
    inline void wake(Warp& warp, Worker& worker);
    /// To the next event. If `Event` is an optional one, it stops after one instruction.
    template <typename Event>
    inline Event run(Warp& warp, Worker& worker, WarpRequest& request);
    static inline WarpValue computeQuickly(const CodeStep& step, std::uint32_t number,
                                           const Warp& warp, const WarpArithmetic& arithmetic);
    void compute(const CodeStep& step, Warp& warp, WarpArithmetic& arithmetic) const;
    WarpValue computeByPattern(const CodeStep& step, const Warp& warp,
                               WarpArithmetic& arithmetic) const;
    void computeByLane(const CodeStep& step, Warp& warp, WarpArithmetic& arithmetic) const;
    void checkDivisor(const CodeStep& step, const Warp& warp) const;
    void runOther(const CodeStep& step, Warp& warp, WarpArithmetic& arithmetic) const;
    void runStack(const CodeStep& step, Warp& warp, WarpArithmetic& arithmetic) const;
    inline WarpValue special(SpecialRegister which, const Warp& warp) const;

    void enter(Warp& warp, Worker& worker, BlockId block) {
        const CodeBlock& entered = code_.blocks[block];
        warp.step = entered.firstStep;
        ++warp.blocksEntered;
        steps_ += entered.weight;
        worker.effort.steps += entered.weight;
        worker.effort.instructions += entered.instructions;
        if (warp.trail != nullptr) [[unlikely]]
            noteVisit(warp, block);
        if (entered.flops != 0)
            worker.effort.flops +=
                std::uint64_t{entered.flops} *
                (warp.active == kAllLanes ? kWarpLanes : std::popcount(warp.active));
    }

    inline bool branchTogether(const CodeStep& step, Warp& warp, Worker& worker);
    std::optional<WarpEvent> branch(const CodeStep& step, Warp& warp, Worker& worker);
    inline bool shouldYield(Warp& warp, BlockId header);
    std::optional<WarpEvent> resume(Warp& warp, Worker& worker);
    std::string nameThreadOf(const Warp& warp) const;
    void arrive(const CodeStep& step, Warp& warp);
    void depart(Warp& warp);
    void checkArrivals(std::uint32_t barrierStep, int arrivedThread) const;
    [[noreturn]] void fail(const Warp& warp, LaneMask lanes, std::string_view what,
                           std::string_view advice = {}) const;

    // In block_trails.cpp.
    void noteVisit(Warp& warp, BlockId block) const;
    void noteRequest(Warp& warp, const Request& request) const;
    void noteBarrier(Warp& warp, Trail::Event::Kind kind, std::uint32_t step, std::uint32_t barrier,
                     std::uint64_t phase) const;

    // In block_waits.cpp.
    Cluster& cluster() { return memory_.cluster(); }
    /// Returns false if it has parked the active lanes.
    bool synchronise(const CodeStep& step, Warp& warp, Worker& worker);
    void arriveAtClusterBarrier(Warp& warp);
    bool reachNamedBarrier(const CodeStep& step, Warp& warp);
    void countAtNamedBarrier(NamedBarrier& barrier, const Warp& warp);
    void settle(NamedBarrier& barrier);
    bool countGatheredLanes(Warp& warp);
    void updatePhaseBarrier(const CodeStep& step, Warp& warp, Worker& worker);
    bool awaitPhase(const CodeStep& step, Warp& warp);
    const Meeting& meetingOf(const Warp::Group& group);
    bool lookAtBarriers(Warp& warp, Worker& worker);
    WarpEvent wait(Warp& warp);
    [[noreturn]] void failAsDeadlocked(const Warp& last);

    LaunchContext& context_;
    const Code& code_;
    int sm_;
    int threads_;
    BlockSupply supply_;
    BlockMemory memory_;
    std::vector<Warp> warps_;
    std::uint64_t block_ = 0;
    Dim3 blockIndex_;
    int liveWarps_ = 0;
    std::uint64_t steps_ = 0;
    std::uint64_t yieldAtSteps_ = 0;
    std::vector<CycleFinder> cycles_; ///< One per warp, while they are watched.
    bool watches_ = false;
    bool leavesTrails_ = false;
    bool waits_ = false; ///< As in BlockMemory.
    int lastWorkerNumber_ = -1;
    std::uint64_t barriersReleased_ = 0;
    std::uint32_t barrierVotes_ = 0;
    std::uint32_t lastBarrierVotes_ = 0;
    std::vector<Departure> departures_;
    Worker* lastWorker_ = nullptr;
};

} // namespace warpscope::ir
