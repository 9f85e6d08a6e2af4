#pragma once

#include "model/executor/block_memory.h"

namespace warpscope::ir {

/// Runs the warps of one block after another, each up to its next request, barrier or end.
class BlockExecutor final : public BlockSlot {
public:
    /// A block that has run this many steps is taken to be in an endless loop. A request, or work
    /// done lane by lane, counts as several.
    static constexpr std::uint64_t kMaxBlockSteps = 400'000'000;

    using BlockSupply = std::function<std::optional<std::uint64_t>()>;

    BlockExecutor(LaunchContext& context, int sm, BlockSupply supply);

    std::optional<std::uint64_t> startNextBlock() override;
    WarpEvent advance(int warp, int worker, WarpRequest& request) override;
    void releaseBarrier() override;

    /// Stops the run, blaming the loop that one of this block's warps is in.
    [[noreturn]] void failAsEndless() const;
    bool isRunning() const { return liveWarps_ > 0; }
    std::uint64_t steps() const { return steps_; }
    std::uint64_t block() const { return block_; }

private:
    using Worker = LaunchContext::Worker;

    /// Threads that left the kernel since the last barrier.
    struct Departure {
        int thread = 0;
        bool early = false;
        std::optional<std::uint32_t> lastRequestStep;
    };

    inline WarpEvent run(Warp& warp, Worker& worker, WarpRequest& request);
    static inline WarpValue computeQuickly(const CodeStep& step, const Warp& warp,
                                           const WarpArithmetic& arithmetic);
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
        if (entered.flops != 0)
            worker.effort.flops +=
                std::uint64_t{entered.flops} *
                (warp.active == kAllLanes ? kWarpLanes : std::popcount(warp.active));
    }

    inline bool branchTogether(const CodeStep& step, Warp& warp, Worker& worker);
    std::optional<WarpEvent> branch(const CodeStep& step, Warp& warp, Worker& worker);
    inline bool shouldYield(Warp& warp, BlockId header);
    std::optional<WarpEvent> resume(Warp& warp, Worker& worker);
    [[noreturn]] void failAsEndless(const Warp& warp) const;
    void arrive(const CodeStep& step, Warp& warp);
    void depart(const Warp& warp);
    void checkArrivals(std::uint32_t barrierStep, int arrivedThread) const;
    [[noreturn]] void fail(const Warp& warp, LaneMask lanes, std::string_view what,
                           std::string_view advice = {}) const;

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
    std::uint32_t barrierVotes_ = 0;
    std::vector<Departure> departures_;
    Worker* lastWorker_ = nullptr;
};

} // namespace warpscope::ir
