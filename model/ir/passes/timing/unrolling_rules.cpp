#include "model/ir/passes/timing/unrolling_rules.h"

#include "model/ir/passes/assembler/assembler.h"

#include <algorithm>
#include <bit>

namespace warpscope::ir::timing {
namespace {

// These only bound our own work.
constexpr std::uint32_t kMostWholeTurns = 128;
constexpr std::uint32_t kMostTurnsAtATime = 32;
constexpr std::size_t kLargestCode = 40'000;
constexpr int kLongestCounting = 64;
/// The compiler makes so many copies, and the assembler as many of those if they are still light.
constexpr int kUsualCopies = 4;
/// Read off the machine code of small loops, which is not consistent near this weight.
constexpr int kHeaviestLoopCopiedAgain = 32;
/// A loop of fixed count needs no second loop for turns that are left over, and gets more copies.
constexpr std::uint32_t kHeaviestFixedTurns = 256;

std::span<const Piece> piecesOf(const UnrolledCode& code, const RolledLoop& loop) {
    return std::span(code.pieces).subspan(loop.first, loop.end - loop.first);
}

/// As passes::unrollFactor wants it.
int weightOf(const UnrolledCode& code, const RolledLoop& loop) {
    int weight = 0;
    for (const Piece& piece : piecesOf(code, loop)) {
        for (const NodeId id : piece.nodes) {
            const Node& node = code.nodes[id];
            if (node.kind == Node::Kind::Access)
                weight += node.atHand ? 0 : 2;
            else if (!node.steps)
                weight += static_cast<int>(node.ops.size());
        }
    }
    return std::max(weight, 1);
}

/// Follows a loop's variables from turn to turn, as far as constants decide them.
class TurnCounter {
public:
    TurnCounter(const UnrolledCode& code, const RolledLoop& loop) : code_(code), loop_(loop) {}

    /// The turn, from one, in which a test first differs from what it was. Zero if none does.
    std::uint32_t count() {
        advance(0);
        std::vector<std::optional<std::uint64_t>> first;
        for (std::uint32_t turn = 0; turn <= kMostWholeTurns; ++turn) {
            std::vector<std::optional<std::uint64_t>> tests;
            for (const PieceId exit : loop_.exits)
                tests.push_back(follow(code_.nodes[code_.pieces[exit].test].inputs[0]));
            if (std::ranges::none_of(tests, [](const auto& test) { return test.has_value(); }))
                return 0;
            if (turn > 0 && tests != first)
                return turn + 1;
            first = tests;
            advance(1);
        }
        return 0;
    }

    bool isFixed() {
        advance(0);
        return std::ranges::all_of(loop_.exits, [&](PieceId exit) {
            return follow(code_.nodes[code_.pieces[exit].test].inputs[0]).has_value();
        });
    }

private:
    void advance(std::size_t input) {
        std::map<NodeId, std::uint64_t> next;
        for (const NodeId id : loop_.carried) {
            const bool wasKnown = input == 0 || known_.contains(id);
            if (const auto value = wasKnown ? follow(code_.nodes[id].inputs[input]) : std::nullopt)
                next[id] = *value;
        }
        known_ = std::move(next);
    }

    std::optional<std::uint64_t> follow(const Term& term) {
        patience_ = kLongestCounting;
        return valueOf(term);
    }

    std::optional<std::uint64_t> valueOf(const Term& term) {
        if (term.isConstant())
            return term.offset;
        if (const auto found = known_.find(term.node); found != known_.end())
            return found->second + term.offset;
        const Node& node = code_.nodes[term.node];
        if (node.kind != Node::Kind::Pure || node.inputs.empty() || --patience_ < 0)
            return std::nullopt;
        std::array<std::uint64_t, 3> in{};
        for (std::size_t at = 0; at < std::min(in.size(), node.inputs.size()); ++at) {
            const std::optional<std::uint64_t> value = valueOf(node.inputs[at]);
            if (!value)
                return std::nullopt;
            in[at] = *value;
        }
        return evaluate(node.operation, in[0], in[1], in[2]) + term.offset;
    }

    const UnrolledCode& code_;
    const RolledLoop& loop_;
    std::map<NodeId, std::uint64_t> known_;
    int patience_ = 0;
};

/// What was chosen for the loops in a first turn holds for the other turns too.
void repeatInnerChoices(LoopPath path, std::uint32_t turns, Unrollings& unrollings) {
    path.push_back(0);
    const auto first = unrollings.lower_bound(path);
    path.back() = 1;
    const Unrollings inner(first, unrollings.lower_bound(path));
    for (const auto& [original, unrolling] : inner) {
        LoopPath copy = original;
        for (std::uint32_t& turn = copy[path.size() - 1]; ++turn < turns;)
            unrollings[copy] = unrolling;
    }
}

/// The compiler unrolls no loop whose stride is known only at run time.
bool onlyCounts(const UnrolledCode& code, const RolledLoop& loop, const Term& test, int depth = 0) {
    if (code.isFixedIn(loop, test))
        return true;
    const Node& node = code.nodes[test.node];
    if (node.stepsByLiteral || node.kind != Node::Kind::Pure ||
        resultType(node.operation) != Type::Bool || depth > 8)
        return node.stepsByLiteral;
    return std::ranges::all_of(
        node.inputs, [&](const Term& input) { return onlyCounts(code, loop, input, depth + 1); });
}

/// In compiled code, a loop with accesses has had its first round of copies.
std::uint32_t usualTurnsOf(const UnrolledCode& code, const RolledLoop& loop, bool isAsWritten) {
    const auto accesses = [&](const Piece& piece) {
        return std::ranges::any_of(
            piece.nodes, [&](NodeId id) { return code.nodes[id].kind == Node::Kind::Access; });
    };
    const int weight = weightOf(code, loop);
    if (TurnCounter(code, loop).isFixed())
        return std::clamp(std::bit_floor(kHeaviestFixedTurns / weight), 1U, kMostTurnsAtATime);
    const bool compilerCopies =
        weight <= passes::kHeaviestLoopUnrolledInPart &&
        (isAsWritten || std::ranges::none_of(piecesOf(code, loop), accesses));
    const int copies = compilerCopies ? kUsualCopies : 1;
    return copies * (copies * weight <= kHeaviestLoopCopiedAgain ? kUsualCopies : 1);
}

} // namespace

bool unrollWholeLoops(const UnrolledCode& code, Unrollings& unrollings) {
    std::size_t size = code.size;
    PieceId earliestChosen = kNone;
    for (auto loop = code.loops.rbegin(); loop != code.loops.rend(); ++loop) {
        if (earliestChosen < loop->end || loop->asked == 1)
            continue;
        const std::uint32_t turns = TurnCounter(code, *loop).count();
        if (turns == 0 || size + turns * loop->size > kLargestCode)
            continue;
        const std::uint32_t trips = turns - (loop->exits.back() + 1 == loop->end ? 0 : 1);
        if (loop->asked != 0 ? trips > loop->asked
                             : !loop->indexesRegisters &&
                                   passes::unrollFactor(trips, weightOf(code, *loop)) != trips)
            continue;
        unrollings[loop->path] = {turns, true};
        repeatInnerChoices(loop->path, turns, unrollings);
        size += turns * loop->size;
        earliestChosen = loop->first;
    }
    return earliestChosen != kNone;
}

bool unrollInPart(const UnrolledCode& code, bool isAsWritten, Unrollings& unrollings) {
    std::size_t size = code.size;
    for (std::uint32_t number = 0; number < code.loops.size(); ++number) {
        const RolledLoop& loop = code.loops[number];
        const auto isPlain = [&](const Piece& piece) {
            return piece.loop == number && piece.end != Piece::End::Meets;
        };
        const auto counts = [&](PieceId exit) {
            return onlyCounts(code, loop, code.nodes[code.pieces[exit].test].inputs[0]);
        };
        if (loop.exits.empty() || !std::ranges::all_of(piecesOf(code, loop), isPlain) ||
            !std::ranges::all_of(loop.exits, counts))
            continue;
        const std::uint32_t turns = loop.asked == 0 || loop.asked == kUnrollFully
                                        ? usualTurnsOf(code, loop, isAsWritten)
                                        : std::min(loop.asked, kMostTurnsAtATime);
        if (turns == 1 || size + turns * loop.size > kLargestCode)
            continue;
        unrollings[loop.path] = {.turns = turns, .fixedCount = TurnCounter(code, loop).isFixed()};
        repeatInnerChoices(loop.path, turns, unrollings);
        size += turns * loop.size;
    }
    return size != code.size;
}

} // namespace warpscope::ir::timing
