#pragma once

// A launch's kernel after slicing, in the flat form that the executor runs.

#include "model/executor/warp_arithmetic.h"
#include "model/ir/control_flow.h"
#include "model/ir/evaluate.h"
#include "model/ir/passes/slice.h"
#include "model/ir/transfers.h"

namespace warpscope::ir {

/// A warp's register, or when negative the constant ~slot.
using Slot = std::int32_t;
inline constexpr Slot kZeroSlot = ~0;

struct CodeStep {
    /// The first few are integer instructions with a short cut for values that follow a pattern.
    enum class Kind : std::uint8_t {
        Linear, ///< extend(from, a) * constant + c: a copy, a sum, a difference or an index.
        Mul,
        Compare,
        Pure,
        Access,
        Special,
        Other,
        Jump,
        Branch,
        Barrier,
        Exit
    };

    Kind kind = Kind::Linear;
    Operation operation;
    bool addsConstant = false; ///< A linear step that is just a + addend.
    UniformComparison comparison;
    Slot result = 0;
    std::array<Slot, 3> operands{kZeroSlot, kZeroSlot, kZeroSlot};
    BlockId block = 0; ///< That holds it.
    BlockId target = 0;
    BlockId otherwise = 0;
    std::uint32_t site = kNoSite;
    bool hasValues = false; ///< An access or barrier whose values the slice kept.
    Written written = Written::Ignored;
    bool hasDetail = false;   ///< An access by lanes whose request needs a RequestDetail.
    std::uint64_t factor = 1; ///< Of a linear step, like the next.
    std::uint64_t addend = 0;
};

/// What few steps need, kept apart so that the steps stay small.
struct StepDetail {
    std::vector<Slot> results;
    std::vector<Slot> operands;
    SourceRange range;
    std::string note;
    bool earlyExit = false;
    std::uint16_t l2FetchBytes = 0;
    std::uint32_t timedOp = kNoTimedOp;
};

struct CodeBlock {
    std::uint32_t firstStep = 0;
    std::uint32_t steps = 0;
    std::uint32_t weight = 0;       ///< Its steps, with the slow kinds counted as several.
    std::uint32_t instructions = 0; ///< Before slicing, without copies.
    std::uint32_t flops = 0;        ///< Per lane, before slicing.
    bool polls = false;   ///< It ends a loop that may be waiting for another thread's store.
    bool endless = false; ///< No path leads from it to an exit.
};

struct Code {
    std::vector<CodeStep> steps;
    std::vector<StepDetail> details; ///< One per step.
    std::vector<CodeBlock> blocks;
    std::vector<WarpValue> constants;
    std::vector<Site> sites;
    TimedCode timed;
    /// Its numbers are the lowest slots. The others hold a value only within a block.
    Liveness liveness;
    int slotCount = 0;
    bool hasBarriers = false;
    bool hasWaits = false; ///< It has barriers other than __syncthreads.
    /// Values that matter pass through memory or barriers, so the order of its warps matters too.
    bool passesValues = false;
    bool keepsLaneValues = false; ///< It may keep values in local arrays or on stacks.
    bool readsClock = false;
    bool readsSm = false;
    SliceFacts facts;

    bool reaches(BlockId from, BlockId to) const;
};

/// One per launch.
std::vector<Code> assemble(const Program& program, SliceGoal goal);
/// The launch's kernel with only what decides how long its loops run.
Code assembleLoops(const Program& program, const Launch& launch);

} // namespace warpscope::ir
