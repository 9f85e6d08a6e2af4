#include "model/ir/passes/timing/selection.h"

#include "model/ir/passes/timing/instruction_costs.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace warpscope::ir::timing {
namespace {

constexpr int kWidestAccessBytes = 16;

bool isIntegerSum(const Node& node) {
    return (node.is(Opcode::Add) || node.is(Opcode::Sub)) && !isFloat(node.operation.type);
}

bool isLogic(const Node& node) {
    return node.is(Opcode::And) || node.is(Opcode::Or) || node.is(Opcode::Xor) ||
           node.is(Opcode::Not);
}

bool isComparison(const Node& node) {
    return node.kind == Node::Kind::Pure && node.operation.opcode >= Opcode::Equal &&
           node.operation.opcode <= Opcode::GreaterEqual;
}

bool shiftsLeft(const Node& node) {
    return node.is(Opcode::Mul) && !isFloat(node.operation.type) && node.inputs[1].isConstant() &&
           std::has_single_bit(node.inputs[1].offset);
}

void findSteps(UnrolledCode& code) {
    for (NodeId id = 0; id < code.nodes.size(); ++id) {
        Node& node = code.nodes[id];
        if (code.pieces[node.piece].loop == kNone)
            continue;
        const RolledLoop& loop = code.loops[code.pieces[node.piece].loop];
        if (node.kind == Node::Kind::Carried) {
            const Term& next = node.inputs[1];
            node.stepsByLiteral = next.node == id;
            const auto adds = [&](const Node& sum, int own) {
                return sum.inputs[own].node == id && code.isFixedIn(loop, sum.inputs[1 - own]);
            };
            node.steps = node.stepsByLiteral ||
                         (!next.isConstant() && isIntegerSum(code.nodes[next.node]) &&
                          (adds(code.nodes[next.node], 0) || adds(code.nodes[next.node], 1)));
        } else if (isIntegerSum(node) || (node.is(Opcode::Mul) && !isFloat(node.operation.type))) {
            int moving = 0;
            node.steps = node.stepsByLiteral = true;
            for (const Term& input : node.inputs) {
                if (code.isFixedIn(loop, input)) {
                    node.stepsByLiteral &= input.isConstant() || isIntegerSum(node);
                    continue;
                }
                const Node& made = code.nodes[input.node];
                node.steps &= made.steps && (++moving == 1 || isIntegerSum(node)) &&
                              code.pieces[made.piece].loop == code.pieces[node.piece].loop;
                node.stepsByLiteral &= made.stepsByLiteral;
            }
            node.stepsByLiteral &= node.steps;
        }
    }
}

void findUniformValues(UnrolledCode& code) {
    const auto isUniform = [&](const Term& term) {
        return term.isConstant() || code.nodes[term.node].uniform;
    };
    for (Node& node : code.nodes) {
        const auto special = static_cast<SpecialRegister>(node.operation.mode);
        if (node.is(Opcode::Special))
            node.uniform =
                special >= SpecialRegister::BlockX && special <= SpecialRegister::GridDimZ;
        else if (node.kind == Node::Kind::Carried)
            node.uniform = node.stepsByLiteral && isUniform(node.inputs[0]);
        else if (node.kind <= Node::Kind::Pure ||
                 (node.loads() && node.target.space == Space::Constant))
            node.uniform = std::ranges::all_of(node.inputs, isUniform);
        // The assembler unrolls even a long loop whole if that fixes the addresses of constants.
        const std::uint32_t loop = code.pieces[node.piece].loop;
        node.atHand |= node.loads() && node.uniform && loop != kNone && code.loops[loop].fixedCount;
    }
}

/// By node, a number that has as many low zeros as its value is known to have.
std::vector<std::uint64_t> findAlignments(const UnrolledCode& code,
                                          const std::vector<Array>& arrays) {
    std::vector<std::uint64_t> alignments(code.nodes.size(), 1);
    const auto of = [&](const Term& term) {
        return term.offset | (term.isConstant() ? 0 : alignments[term.node]);
    };
    for (NodeId id = 0; id < code.nodes.size(); ++id) {
        const Node& node = code.nodes[id];
        const std::vector<Term>& in = node.inputs;
        if (node.kind == Node::Kind::Given && node.target.array != kNone)
            alignments[id] = arrays[node.target.array].info.base;
        else if (node.kind == Node::Kind::Carried && node.stepsByLiteral)
            alignments[id] = of(in[0]) | in[1].offset;
        else if (isIntegerSum(node) || node.is(Opcode::Or) || node.is(Opcode::Xor))
            alignments[id] = of(in[0]) | of(in[1]);
        else if (node.is(Opcode::Mul) && !isFloat(node.operation.type))
            alignments[id] = of(in[0]) * of(in[1]);
        else if (node.is(Opcode::And))
            alignments[id] = std::max(of(in[0]) & (0 - of(in[0])), of(in[1]) & (0 - of(in[1])));
    }
    return alignments;
}

/// The rules are those of assembler/merging.cpp, for words and double words.
class SharedMerger {
public:
    SharedMerger(UnrolledCode& code, const std::vector<Array>& arrays)
        : code_(code), alignments_(findAlignments(code, arrays)) {}

    void run() {
        for (const Piece& piece : code_.pieces) {
            if (!piece.continues)
                close();
            for (const NodeId id : piece.nodes)
                visit(id);
            if (piece.end != Piece::End::GoesOn)
                close();
        }
        close();
    }

private:
    void visit(NodeId id) {
        const Node& node = code_.nodes[id];
        if (node.kind == Node::Kind::Effect && node.instruction->results.empty())
            close();
        if (node.kind != Node::Kind::Access || node.target.space != Space::Shared || node.atHand)
            return;
        if (std::exchange(loading_, node.loads()) != node.loads() ||
            node.operation.opcode == Opcode::Atomic)
            close();
        const Term& address = node.inputs[0];
        const bool single = node.operation.opcode <= Opcode::Store &&
                            node.instruction->results.size() + node.inputs.size() == 2;
        if (!single || address.isConstant() || !node.adjustable)
            return;
        const int bytes = 1 << std::countr_zero(alignments_[address.node] | kWidestAccessBytes);
        if (bytesOf(node.operation.type) >= 4 && bytesOf(node.operation.type) < bytes)
            windows_[{address.node, address.offset / bytes}].push_back(id);
    }

    void close() {
        for (auto& [start, members] : std::exchange(windows_, {})) {
            if (merge(members, kWidestAccessBytes, loading_ ? 3 : 4))
                continue;
            const auto upper =
                std::stable_partition(members.begin(), members.end(), [&](NodeId id) {
                    return (code_.nodes[id].inputs[0].offset & 8) == 0;
                });
            merge({members.begin(), upper}, kWidestAccessBytes / 2, 2);
            merge({upper, members.end()}, kWidestAccessBytes / 2, 2);
        }
    }

    /// Loads happen at the first member and stores at the last.
    bool merge(std::span<const NodeId> members, int bytes, int leastWords) {
        unsigned words = 0;
        for (const NodeId id : members) {
            const Node& node = code_.nodes[id];
            words |= (bytesOf(node.operation.type) == 8 ? 3U : 1U) << node.inputs[0].offset / 4 % 4;
        }
        if (members.size() < 2 || std::popcount(words) < leastWords)
            return false;
        const NodeId wide = loading_ ? members.front() : members.back();
        for (const NodeId id : members)
            code_.nodes[id].mergedInto = id == wide ? kNone : wide;
        code_.nodes[wide].words = bytes / 4;
        return true;
    }

    UnrolledCode& code_;
    std::vector<std::uint64_t> alignments_;
    std::map<Term, std::vector<NodeId>> windows_;
    bool loading_ = true;
};

class Selector {
public:
    explicit Selector(UnrolledCode& code) : code_(code), uses_(code.nodes.size()) {}

    void run() {
        countUses();
        for (NodeId id = 0; id < code_.nodes.size(); ++id) {
            if (uses_[id].all > 0)
                select(id);
        }
        balancePipes();
    }

private:
    struct Uses {
        int all = 0;
        int notStepping = 0;
        int absorbed = 0; ///< By users that do its work themselves.
        int operands = 0; ///< Of its instruction, with those of what that has absorbed.
        bool eitherPipe = false;
    };

    void countUses() {
        std::vector<NodeId> pending;
        for (NodeId id = 0; id < code_.nodes.size(); ++id) {
            const Node::Kind kind = code_.nodes[id].kind;
            if (kind >= Node::Kind::Access && kind != Node::Kind::Settle)
                uses_[pending.emplace_back(id)].all = 1;
        }
        while (!pending.empty()) {
            const Node& user = code_.nodes[pending.back()];
            pending.pop_back();
            for (const Term& input : std::span(user.inputs).subspan(user.isFree() ? 1 : 0)) {
                if (input.isConstant())
                    continue;
                uses_[input.node].notStepping += user.steps ? 0 : 1;
                if (uses_[input.node].all++ == 0)
                    pending.push_back(input.node);
            }
        }
    }

    void select(NodeId id) {
        Node& node = code_.nodes[id];
        Uses& uses = uses_[id];
        const bool wide = node.target.array != kNone ? node.target.space == Space::Global
                                                     : bytesOf(node.operation.type) == 8;
        // What steps gets a register of its own, to which each turn adds.
        if (node.steps || isIntegerSum(node))
            node.ops.resize(node.steps ? std::min(uses.notStepping, 1)
                            : wide     ? 2
                                       : 1,
                            {.pipe = Pipe::Integer});
        else
            node.ops = usualOpsOf(node);
        uses.operands = static_cast<int>(node.inputs.size());
        uses.eitherPipe = node.steps || isIntegerSum(node) || shiftsLeft(node);
        if (node.kind == Node::Kind::Pure && !node.steps && !absorbRotation(node)) {
            for (const Term& input : node.inputs) {
                if (!input.isConstant())
                    absorb(id, input.node);
            }
        }
    }

    bool absorbRotation(const Node& node) {
        if ((!node.is(Opcode::Or) && !node.is(Opcode::Xor)) ||
            std::ranges::any_of(node.inputs, &Term::isConstant))
            return false;
        Node& a = code_.nodes[node.inputs[0].node];
        Node& b = code_.nodes[node.inputs[1].node];
        const auto rotates = [](const Node& left, const Node& right) {
            return (shiftsLeft(left) || left.is(Opcode::ShiftLeft)) &&
                   right.is(Opcode::ShiftRight) && left.inputs[0] == right.inputs[0];
        };
        if (!rotates(a, b) && !rotates(b, a))
            return false;
        a.ops.clear();
        b.ops.clear();
        uses_[&node - code_.nodes.data()].operands = 3;
        return true;
    }

    /// An instruction has up to three operands, so it may do the work of the one before it.
    void absorb(NodeId userId, NodeId madeId) {
        Node& user = code_.nodes[userId];
        Node& made = code_.nodes[madeId];
        Uses& ofUser = uses_[userId];
        Uses& ofMade = uses_[madeId];
        if (made.ops.empty() || made.steps || ofUser.operands + ofMade.operands > 4 ||
            code_.pieces[made.piece].loop != code_.pieces[user.piece].loop)
            return;
        const bool adds = user.is(Opcode::Add) || user.is(Opcode::Sub);
        if (adds && made.is(Opcode::Mul) &&
            isFloat(made.operation.type) == isFloat(user.operation.type)) {
            user.ops = {made.ops.back()};
            ofUser.eitherPipe = ofMade.eitherPipe;
        } else if (ofMade.all == 1 &&
                   ((isIntegerSum(user) && (isIntegerSum(made) || made.is(Opcode::ShiftRight))) ||
                    (isLogic(user) && !user.ops.empty() && (isLogic(made) || isComparison(made))) ||
                    (isComparison(user) && user.inputs[1] == Term{} && isLogic(made)))) {
            ofUser.eitherPipe = false;
        } else {
            return;
        }
        ofUser.operands += ofMade.operands - 1;
        if (++ofMade.absorbed == ofMade.all)
            made.ops.clear();
    }

    /// The multiplier can add and shift too, and gets such work while the other pipe has more.
    void balancePipes() {
        std::map<std::uint32_t, int> excessOfLoops;
        for (const Node& node : code_.nodes) {
            for (const TimedOp& op : node.ops) {
                const bool either = uses_[&node - code_.nodes.data()].eitherPipe;
                if (!either && (op.pipe == Pipe::Integer || op.pipe == Pipe::Multiply))
                    excessOfLoops[code_.pieces[node.piece].loop] +=
                        op.pipe == Pipe::Integer ? 1 : -1;
            }
        }
        for (Node& node : code_.nodes) {
            for (TimedOp& op : node.ops) {
                if (!uses_[&node - code_.nodes.data()].eitherPipe)
                    continue;
                int& excess = excessOfLoops[code_.pieces[node.piece].loop];
                op.pipe = excess > 0 ? Pipe::Multiply : Pipe::Integer;
                excess += excess > 0 ? -1 : 1;
            }
        }
    }

    UnrolledCode& code_;
    std::vector<Uses> uses_;
};

} // namespace

void selectInstructions(UnrolledCode& code, const std::vector<Array>& arrays, bool mergesAccesses) {
    findSteps(code);
    findUniformValues(code);
    if (mergesAccesses)
        SharedMerger(code, arrays).run();
    Selector(code).run();
}

} // namespace warpscope::ir::timing
