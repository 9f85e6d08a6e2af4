#pragma once

// What a warp issues, as the clock sees it: no values, only the unit that each instruction needs
// and what it must wait for. Machine code says this itself. For other code it is worked out from
// the IR, in passes/timing.h.
//
// An instruction whose result comes late sets one of its warp's scoreboards, and one that needs the
// result waits until that scoreboard is clear.

#include <array>
#include <cstdint>
#include <vector>

namespace warpscope::ir {

/// A scheduler's units of arithmetic. Each takes a warp only every few cycles.
enum class Pipe : std::uint8_t { None, Float, Integer, Multiply, Double, Special, Tensor };
inline constexpr int kPipeCount = 7;

inline constexpr int kScoreboards = 32;
inline constexpr std::uint8_t kNoScoreboard = 0xFF;
inline constexpr std::uint32_t kNoTimedOp = ~std::uint32_t{0};

struct TimedOp {
    enum class Kind : std::uint8_t {
        Compute,
        Branch,   ///< It costs more if the next instruction is not the one after it.
        Access,   ///< It queues for L1 with its requests.
        Merged,   ///< An access that a compiler would drop, or make part of another. It is free.
        Copy,     ///< cp.async or a bulk copy, which only AwaitCopies and barriers wait for.
        Exchange, ///< Between lanes. It takes a turn at L1, as an access does.
        Product,  ///< wgmma, which only AwaitProducts waits for.
        Barrier,
        CommitCopies,
        AwaitCopies,
        AwaitProducts,
        Fence, ///< It waits until the warp's stores have reached L2.
    };

    /// How it finds an operand in constant memory. A fixed address is fetched ahead.
    enum class Constant : std::uint8_t { None, Fixed, Indexed };

    Kind kind = Kind::Compute;
    Pipe pipe = Pipe::None;
    std::uint8_t stallCycles = 1;      ///< Until the warp may issue again.
    std::uint8_t sets = kNoScoreboard; ///< Until its result has come.
    /// Until its operands have been read, so that their registers may be written again.
    std::uint8_t guards = kNoScoreboard;
    /// It needs the result of the last chained instruction. Machine code has stall cycles instead.
    bool chained = false;
    bool onFloats = false; ///< Of an atomic.
    Constant constant = Constant::None;
    /// For the tensor pipe, its FLOP for each lane, as if its operands had 16 bits. For the kinds
    /// that await, how many groups may still be on their way. For an access that others are merged
    /// into, its words.
    std::uint32_t amount = 0;
    std::uint32_t awaits = 0; ///< A bit for each scoreboard.
    /// Instruction::timedOp of the accesses and barriers that it stands for.
    std::uint32_t id = kNoTimedOp;
    int line = 0;
};

struct OpRange {
    std::uint32_t first = 0;
    std::uint32_t end = 0;

    bool empty() const { return first == end; }
};

struct TimedBlock {
    std::vector<OpRange> ops;
    std::uint32_t loop = 0; ///< If it lies in a further loop, the first TimedTurn of that instead.
};

/// The whole kernel, or one turn of a loop. A loop that the compiler would unroll has several, each
/// with other instructions for the same blocks.
struct TimedTurn {
    std::uint32_t firstBlock = 0;
    std::uint32_t lastBlock = ~std::uint32_t{0};
    std::uint32_t firstSlot = 0;
    std::uint32_t outer = 0;
    std::uint32_t next = 0;

    /// The block's place in TimedCode::blocks.
    std::uint32_t slotOf(std::uint32_t block) const { return firstSlot + block - firstBlock; }
};

struct TimedCode {
    std::vector<TimedOp> ops;
    std::vector<TimedBlock> blocks;
    std::vector<TimedTurn> turns{1}; ///< The first is the whole kernel.
};

} // namespace warpscope::ir
