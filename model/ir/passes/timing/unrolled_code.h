#pragma once

// A kernel as the compiler would probably leave it: its loops unrolled, and each value computed
// once and as early as it can be. It is only timed, never run, so it need not be exact. Every
// access of the kernel has a node in each copy of its block, since the clock must meet every
// request.

#include "model/ir/evaluate.h"

#include <map>

namespace warpscope::ir::timing {

using NodeId = std::uint32_t;
using PieceId = std::uint32_t;
inline constexpr std::uint32_t kNone = ~std::uint32_t{0};

/// A node's value plus a number, which is free in an address. Without a node it is a constant.
struct Term {
    NodeId node = kNone;
    std::uint64_t offset = 0;

    bool isConstant() const { return node == kNone; }
    auto operator<=>(const Term&) const = default;
};

/// Where an access goes, as far as its pointer shows.
struct Target {
    Space space = Space::Global;
    ArrayId array = kNone;
    bool restricted = false;
    bool readOnly = false;
};

struct Node {
    enum class Kind : std::uint8_t {
        Given,      ///< An array's start, or a number that the compiler does not know.
        Pure,       ///< Its operation, on its inputs.
        Reciprocal, ///< Of an integer divisor.
        Join,       ///< Any one of its inputs, for nothing.
        Carried,    ///< Its first input on entering a loop, and its second in later turns.
        Access,
        Effect, ///< Any other instruction.
        Test,   ///< The condition of its piece's branch.
        Keep,   ///< Its inputs go into an array of registers.
        Settle, ///< Its inputs must have arrived, since a loop goes round or takes them over.
    };

    Kind kind = Kind::Pure;
    Operation operation;
    std::vector<Term> inputs;
    const Instruction* instruction = nullptr;
    Target target;
    PieceId piece = 0;
    PieceId since = 0;       ///< From which its value is known. It is earlier only for a load.
    bool natural = false;    ///< It is known not to be negative.
    bool adjustable = false; ///< An access that the compiler may merge or leave out.
    bool atHand = false;     ///< A load that the compiler would leave out.

    // What selectInstructions() adds.
    NodeId mergedInto = kNone; ///< The wide access that does the work of this one.
    int words = 1;             ///< Of such a wide access.
    /// It moves by the same amount in each turn of its loop, and the compiler knows that amount.
    bool steps = false;
    bool stepsByLiteral = false;
    bool uniform =
        false; ///< All lanes are known to have the same value, or a load the same address.
    std::vector<TimedOp> ops;

    bool is(Opcode opcode) const { return kind == Kind::Pure && operation.opcode == opcode; }
    bool loads() const { return kind == Kind::Access && !instruction->results.empty(); }
    bool isFree() const { return atHand || mergedInto != kNone; }
};

/// One copy of a block.
struct Piece {
    enum class End : std::uint8_t {
        GoesOn,
        Tests, ///< At the top of a loop, from where the compiler moves the test to the bottom.
        Branches,
        Repeats,
        Meets, ///< At a barrier.
        Exits,
    };

    std::vector<NodeId> nodes;
    End end = End::GoesOn;
    NodeId test = kNone;
    bool continues = false; ///< Its only way in is from the piece before it.
    PieceId dominator = kNone;
    PieceId farthest = 0;       ///< That it leads to.
    std::uint32_t loop = kNone; ///< The innermost RolledLoop around it.
    std::uint32_t slot = 0;     ///< In TimedCode::blocks.
    int line = 0;
};

/// The first block of a loop, after the first block and the turn of each loop around it.
using LoopPath = std::vector<std::uint32_t>;

struct Unrolling {
    std::uint32_t turns = 1;
    bool whole = false;
    bool fixedCount = false;
};
using Unrollings = std::map<LoopPath, Unrolling>;

/// A loop that is still one, though it may make several turns at a time.
struct RolledLoop {
    LoopPath path;
    PieceId first = 0;
    PieceId end = 0;
    std::vector<NodeId> carried;
    std::vector<PieceId> exits;
    std::size_t size = 0;    ///< In instructions and blocks of the kernel.
    std::uint32_t asked = 0; ///< As Terminator::unroll.
    bool indexesRegisters = false;
    bool fixedCount = false; ///< Known only once it has been unrolled in part.
};

struct UnrolledCode {
    std::vector<Node> nodes; ///< Each comes after its inputs, unless it is Carried.
    std::vector<Piece> pieces;
    std::vector<RolledLoop> loops; ///< Each comes before those inside it.
    TimedCode timed;               ///< Its turns and blocks, without any instructions yet.
    std::size_t size = 0;

    /// Whether the term is the same in every turn of the loop.
    bool isFixedIn(const RolledLoop& loop, const Term& term) const {
        return term.isConstant() || nodes[term.node].since < loop.first;
    }
};

} // namespace warpscope::ir::timing
