// Between two branches the assembler reorders instructions, so that loads start early and
// independent arithmetic fills the gaps of dependent arithmetic. The clock must see a warp's
// requests in the order in which they ran, so here the instructions keep their places and only
// their waits move:
//
// - The loads that depend on no other make one batch, those that depend on these the next, and the
//   wait for a load comes no sooner than the last load of its batch.
// - Only the longest chain of dependent arithmetic waits for its results. The rest fits between.

#include "model/ir/passes/timing/waits.h"

#include "model/ir/passes/timing/instruction_costs.h"
#include "model/ir/passes/timing/values_in_memory.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace warpscope::ir::timing {
namespace {

/// The assembler leaves room in the registers for about so many loads of a word, or six of four.
constexpr int kMostLoadsInFlight = 16;
/// A branch around no more than so many instructions becomes a predicate.
constexpr std::size_t kMostPredicated = 14;
/// A load is held against so many of the stores before it, and cannot pass the others.
constexpr std::size_t kMostStoresPassed = 32;

/// Results take about so many times as long as those of plain arithmetic, by Pipe.
constexpr std::array<int, kPipeCount> kRelativeLatencies{1, 1, 1, 1, 2, 4, 7};
constexpr int kRelativeLatencyOfLoad = 7;

bool answersLate(const Node& node) {
    return !node.ops.empty() && node.kind != Node::Kind::Pure && node.instruction != nullptr &&
           !node.instruction->results.empty() && node.ops.back().kind != TimedOp::Kind::Compute;
}

bool branchesInside(const Node& node) {
    return !node.ops.empty() && node.ops.back().kind == TimedOp::Kind::Branch;
}

class WaitPlacer {
public:
    WaitPlacer(UnrolledCode& code, const Kernel& kernel)
        : code_(code), kernel_(kernel), states_(code.nodes.size()) {}

    void run() {
        for (PieceId first = 0; first < code_.pieces.size();) {
            const PieceId end = findRegion(first);
            findBatches(first, end);
            markLongestChain();
            for (; first < end; ++first)
                write(first);
            // A warp may have left the region before it came to a wait that was put off.
            owed_ = std::exchange(putOff_, 0);
        }
    }

private:
    struct State {
        std::uint32_t region = 0;
        int waitsBefore = 0; ///< How many batches must arrive before its value is there.
        std::uint32_t batch = kNone;
        bool chained = false;
        int chainLength = 0;
        NodeId chainedTo = kNone;
        std::uint32_t pending = 0;     ///< The scoreboards that its value may still need,
        std::uint32_t batchesThen = 0; ///< as they were given out by then.
    };

    /// The piece at which the ways out of this one meet, if its branch becomes a predicate.
    PieceId endOfPredicate(PieceId branch) const {
        PieceId end = code_.pieces[branch].farthest;
        std::size_t count = 0;
        for (PieceId id = branch + 1; id < end; ++id) {
            const Piece& piece = code_.pieces[id];
            for (const NodeId node : piece.nodes)
                count += branchesInside(code_.nodes[node]) ? kMostPredicated + 1
                                                           : code_.nodes[node].ops.size();
            if (count > kMostPredicated || piece.loop != code_.pieces[branch].loop ||
                (piece.end != Piece::End::GoesOn && piece.end != Piece::End::Branches))
                return kNone;
            end = std::max(end, piece.farthest);
        }
        return end;
    }

    /// A region is the pieces from one real branch to the next. Returns the piece after it.
    PieceId findRegion(PieceId first) {
        ++region_;
        guarded_.clear();
        firstOfRegion_ = first;
        for (PieceId id = first, guardedUntil = first;;) {
            Piece& piece = code_.pieces[id];
            guarded_.push_back(id < guardedUntil);
            if (piece.end == Piece::End::Branches) {
                const PieceId end = guarded_.back() ? guardedUntil : endOfPredicate(id);
                if (end != kNone) {
                    guardedUntil = end;
                    piece.end = Piece::End::GoesOn;
                }
            }
            const bool straight = piece.end == Piece::End::GoesOn || piece.end == Piece::End::Tests;
            if (++id == code_.pieces.size() || !straight ||
                (id > guardedUntil && !code_.pieces[id].continues) ||
                code_.pieces[id].loop != piece.loop)
                return id;
        }
    }

    const State* stateInRegion(const Term& term) const {
        return !term.isConstant() && states_[term.node].region == region_ ? &states_[term.node]
                                                                          : nullptr;
    }

    /// The assembler moves a load above a store only if their addresses show that it may.
    int waitsForStores(const Node& load, const std::vector<NodeId>& stores) const {
        const int bytes = kernel_.sites[load.instruction->site].bytes;
        int waits = 0;
        for (std::size_t back = 0; back < stores.size() && back <= kMostStoresPassed; ++back) {
            const NodeId id = stores[stores.size() - 1 - back];
            const Node& store = code_.nodes[id];
            if (back == kMostStoresPassed ||
                !liesApart(load.inputs[0], bytes, store.inputs[0],
                           kernel_.sites[store.instruction->site].bytes))
                waits = std::max(waits, states_[id].waitsBefore);
        }
        return waits;
    }

    void findBatches(PieceId first, PieceId end) {
        order_.clear();
        std::array<std::vector<NodeId>, kSpaceCount> stores;
        std::array<int, 2> loads{};
        std::map<std::tuple<bool, int, int>, std::uint32_t> batches;
        int forGuard = 0;
        int mostWaits = 0;
        int forBranches = 0; // No load moves above a branch within an instruction.
        for (PieceId piece = first; piece < end; ++piece) {
            forGuard = guarded_[piece - first] ? forGuard : 0;
            for (const NodeId id : code_.pieces[piece].nodes) {
                const Node& node = code_.nodes[id];
                State& state = states_[id];
                state.waitsBefore = std::max(forGuard, forBranches);
                for (const Term& input : node.inputs) {
                    if (const State* made = stateInRegion(input))
                        state.waitsBefore = std::max(state.waitsBefore, made->waitsBefore);
                }
                state.region = region_;
                order_.push_back(id);
                if (node.kind == Node::Kind::Test)
                    forGuard = state.waitsBefore;
                mostWaits = std::max(mostWaits, state.waitsBefore);
                if (branchesInside(node))
                    forBranches = ++mostWaits;
                const bool accesses = node.kind == Node::Kind::Access;
                std::vector<NodeId>& inSpace = stores[static_cast<int>(node.target.space)];
                if (accesses && !node.target.readOnly && !node.atHand && node.loads())
                    state.waitsBefore = std::max(state.waitsBefore, waitsForStores(node, inSpace));
                if (accesses && node.operation.opcode == Opcode::Store)
                    inSpace.push_back(id);
                if (!answersLate(node))
                    continue;
                if (node.mergedInto != kNone && states_[node.mergedInto].batch != kNone) {
                    state.batch = states_[node.mergedInto].batch;
                    state.waitsBefore = states_[node.mergedInto].waitsBefore;
                    continue;
                }
                const bool leavesSm = accesses && reachesL2(node.target.space);
                int& inFlight = loads[leavesSm ? 1 : 0];
                const auto [batch, added] = batches.try_emplace(
                    {leavesSm, state.waitsBefore++, inFlight / kMostLoadsInFlight},
                    lastOfBatches_.size());
                state.batch = batch->second;
                if (added)
                    lastOfBatches_.push_back(id);
                if (node.atHand)
                    continue;
                lastOfBatches_[state.batch] = id;
                const int words = accesses ? kernel_.sites[node.instruction->site].bytes / 4 : 1;
                inFlight += 1 + std::max(node.words, words) / 2;
            }
        }
    }

    void markLongestChain() {
        NodeId last = kNone;
        for (const NodeId id : order_) {
            const Node& node = code_.nodes[id];
            State& state = states_[id];
            for (const Term& input : std::span(node.inputs).subspan(node.isFree() ? 1 : 0)) {
                const State* made = stateInRegion(input);
                if (made != nullptr && made->chainLength > state.chainLength &&
                    node.kind != Node::Kind::Carried && !node.steps)
                    std::tie(state.chainLength, state.chainedTo) =
                        std::pair(made->chainLength, input.node);
            }
            for (const TimedOp& op : node.ops)
                state.chainLength += answersLate(node)
                                         ? kRelativeLatencyOfLoad
                                         : kRelativeLatencies[static_cast<int>(op.pipe)];
            if (last == kNone || state.chainLength > states_[last].chainLength)
                last = id;
        }
        for (; last != kNone; last = states_[last].chainedTo)
            states_[last].chained = true;
    }

    /// Scoreboards are given out in turn, so one that has been given again is no longer the
    /// value's.
    std::uint32_t pendingOf(const Term& term) const {
        if (term.isConstant())
            return 0;
        const State& state = states_[term.node];
        const std::uint32_t since = batchesBegun_ - state.batchesThen;
        return since >= kScoreboards
                   ? 0
                   : state.pending & ~std::rotl((1U << since) - 1,
                                                static_cast<int>(state.batchesThen % kScoreboards));
    }

    void emit(TimedOp op) {
        if (op.kind != TimedOp::Kind::Merged)
            op.awaits = std::exchange(awaits_, 0);
        code_.timed.ops.push_back(op);
    }

    /// Waits for what was put off, as far as its batches are complete. A guarded piece may be
    /// skipped, so the wait is owed again after it.
    void collectOwed(bool guarded) {
        awaits_ |= owed_ & ~open_;
        owed_ &= guarded ? ~0U : open_;
    }

    /// The branch back need not wait, but the next turn must before it starts its own loads.
    void awaitAtTop(std::uint32_t loop, std::uint32_t boards) {
        std::vector<TimedOp>& ops = code_.timed.ops;
        const auto first =
            std::find_if(ops.begin() + firstOps_[code_.loops[loop].first], ops.end(),
                         [](const TimedOp& op) { return op.kind != TimedOp::Kind::Merged; });
        (first != ops.end() ? first->awaits : owed_) |= boards;
    }

    void writeNode(NodeId id, bool guarded, int line) {
        const Node& node = code_.nodes[id];
        State& state = states_[id];
        std::uint32_t needed = 0;
        for (const Term& input : node.inputs)
            needed |= pendingOf(input);
        if (node.kind == Node::Kind::Settle && code_.pieces[node.piece].end == Piece::End::Repeats)
            return awaitAtTop(code_.pieces[node.piece].loop, needed);
        const bool passesOn = node.isFree() || (node.ops.empty() && node.kind != Node::Kind::Test &&
                                                node.kind != Node::Kind::Settle);
        if (passesOn) {
            state.pending = needed;
        } else {
            owed_ |= needed;
            putOff_ |= needed & open_;
            collectOwed(guarded);
        }
        if (node.instruction != nullptr)
            line = node.instruction->site != kNoSite
                       ? kernel_.sites[node.instruction->site].range.line
                       : node.instruction->range.line;
        for (TimedOp op : node.ops) {
            op.chained = state.chained && op.kind != TimedOp::Kind::Merged &&
                         (op.pipe != Pipe::None || op.kind != TimedOp::Kind::Compute);
            op.id = node.kind >= Node::Kind::Access ? node.instruction->timedOp : kNoTimedOp;
            op.line = line;
            emit(op);
        }
        if (state.batch != kNone) {
            const auto board = static_cast<std::uint8_t>(state.batch % kScoreboards);
            code_.timed.ops.back().sets = board;
            state.pending = 1U << board;
            if (state.batch == batchesBegun_) {
                ++batchesBegun_;
                open_ |= state.pending;
            }
            if (lastOfBatches_[state.batch] == id)
                open_ &= ~state.pending;
        }
        state.batchesThen = batchesBegun_;
    }

    void write(PieceId id) {
        const Piece& piece = code_.pieces[id];
        const bool guarded = guarded_[id - firstOfRegion_];
        const auto first = static_cast<std::uint32_t>(code_.timed.ops.size());
        firstOps_.push_back(first);
        for (const NodeId node : piece.nodes)
            writeNode(node, guarded, piece.line);
        if (piece.end == Piece::End::Branches || piece.end == Piece::End::Repeats ||
            piece.end == Piece::End::Exits) {
            collectOwed(guarded);
            emit(piece.end == Piece::End::Exits ? TimedOp{.line = piece.line}
                                                : TimedOp{.kind = TimedOp::Kind::Branch,
                                                          .stallCycles = kBranchTestCycles,
                                                          .line = piece.line});
        }
        // The next piece has an instruction to wait with, if it is sure to follow.
        if (piece.end == Piece::End::GoesOn && id + 1 - firstOfRegion_ < guarded_.size() &&
            !guarded && !guarded_[id + 1 - firstOfRegion_])
            owed_ |= std::exchange(awaits_, 0);
        if (awaits_ != 0)
            emit({.line = piece.line});
        // A predicated instruction is issued even if no lane wants it. The clock looks only one
        // block ahead for an instruction's requests.
        const auto end = static_cast<std::uint32_t>(code_.timed.ops.size());
        const bool onlyComputes = std::ranges::all_of(
            piece.nodes, [&](NodeId node) { return code_.nodes[node].kind != Node::Kind::Access; });
        if (!guarded || (!onlyComputes && guarded_[id - firstOfRegion_ - 1]))
            host_ = guarded ? kNone : piece.slot;
        if (first != end)
            code_.timed.blocks[host_ != kNone ? host_ : piece.slot].ops.push_back({first, end});
    }

    UnrolledCode& code_;
    const Kernel& kernel_;
    std::vector<State> states_;
    std::vector<NodeId> lastOfBatches_;
    std::vector<std::uint32_t> firstOps_; ///< By piece.
    std::uint32_t batchesBegun_ = 0;
    std::uint32_t region_ = 0;
    PieceId firstOfRegion_ = 0;
    std::vector<bool> guarded_;  ///< By piece of the region.
    std::vector<NodeId> order_;  ///< The region's nodes.
    std::uint32_t host_ = kNone; ///< The slot that takes the instructions of guarded pieces.
    // Sets of scoreboards.
    std::uint32_t open_ = 0;   ///< Their batches have loads to come.
    std::uint32_t owed_ = 0;   ///< Needed, and not yet waited for.
    std::uint32_t putOff_ = 0; ///< All that were needed in the region while they were open.
    std::uint32_t awaits_ = 0; ///< For the next instruction.
};

} // namespace

TimedCode placeWaits(UnrolledCode code, const Kernel& kernel) {
    WaitPlacer(code, kernel).run();
    return std::move(code.timed);
}

} // namespace warpscope::ir::timing
