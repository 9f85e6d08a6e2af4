#pragma once

// A surveyed launch from end to end, in ticks of many rounds. Blocks are dealt as the scheduler
// deals them, each SM shares its time among its warps, and what comes out is the lines that the
// blocks touch meanwhile.

#include "model/simulation/sampling/block_lines.h"

namespace warpscope {

struct BlockStart {
    std::uint64_t block = 0;
    double time = 0; ///< On its SM's clock, which counts the events of one warp.
};

class CoarseRun {
public:
    /// Each block's pace is off by up to `unevenness`, as a share, in a way that the seed fixes.
    CoarseRun(const RunningLaunch& launch, const LaunchSurvey& survey,
              const std::vector<std::uint32_t>& boxOfBlock, const BlockLines& lines,
              double unevenness = 0, std::uint64_t seed = 0);

    /// Gives each SM this many events, and queues the lines. Returns false once it is over.
    bool tick(double events, LineQueue& lines);

    double eventsDone() const { return eventsDone_; }
    /// Every block before it has ended.
    std::uint64_t oldestBlock() const;
    /// For each SM, the blocks that it has started, without those that do nothing.
    const std::vector<std::vector<BlockStart>>& blocksBySm() const { return blocksBySm_; }

private:
    struct Resident {
        std::uint64_t block = 0;
        const BlockBox* box = nullptr;
        double pace = 1;
        double time = 0;
        std::vector<std::span<const TimedLine>> linesLeft;
    };

    void dealBlocks();

    const std::vector<BlockBox>& boxes_;
    const std::vector<std::uint32_t>& boxOfBlock_;
    const BlockLines& lines_;
    double unevenness_;
    std::uint64_t seed_;
    std::size_t blocksPerSm_;
    std::uint64_t next_;
    std::vector<std::vector<Resident>> sms_;
    std::vector<double> clocks_; ///< By SM.
    std::vector<std::vector<BlockStart>> blocksBySm_;
    double eventsDone_ = 0;
};

} // namespace warpscope
