#pragma once

#include "model/ir/passes/timing/unrolled_code.h"

namespace warpscope::ir::timing {

/// Adds nodes to the last piece. Arithmetic is folded, made only once, and moved out of the loops
/// in which it does not change.
class NodeMaker {
public:
    explicit NodeMaker(UnrolledCode& code) : code_(code) {}

    void startPiece(Piece piece);
    PieceId piece() const { return static_cast<PieceId>(code_.pieces.size() - 1); }
    /// Whether every way to the last piece leads through this one.
    bool hasPassed(PieceId piece) const { return passed_[piece]; }

    /// What follows is in this loop, whose first piece is the next, until it is left.
    void enterLoop(std::uint32_t loop) { openLoops_.push_back(loop); }
    void leaveLoop() { openLoops_.pop_back(); }
    std::uint32_t loop() const { return openLoops_.empty() ? kNone : openLoops_.back(); }

    NodeId add(Node node);
    Term given(std::uint64_t bits, const Target& target = {});
    /// Of a pure instruction, or of one that reads a special register.
    Term compute(const Instruction& instruction, const Target& target, std::vector<Term> inputs);
    /// The term with its number added in, as anything but an address needs it.
    Term plain(const Term& term, Type type);

private:
    using Key = std::pair<std::uint64_t, std::array<Term, 3>>;

    Term pure(const Operation& operation, std::vector<Term> inputs,
              Node::Kind kind = Node::Kind::Pure);
    PieceId earliestPieceFor(const std::vector<Term>& inputs) const;
    Term sum(Type type, const Term& a, const Term& b);
    Term product(Type type, const Term& a, const Term& b);
    std::optional<Term> linear(const Operation& operation, const std::vector<Term>& in);
    std::optional<Term> evident(const Operation& operation, const std::vector<Term>& in) const;
    bool isNatural(const Term& term) const;

    UnrolledCode& code_;
    std::vector<std::uint32_t> openLoops_;
    std::vector<PieceId> dominators_; ///< Of the last piece, and that piece.
    std::vector<bool> passed_;
    std::map<Key, NodeId> made_;
    const Instruction* instruction_ = nullptr;
    Target target_;
};

} // namespace warpscope::ir::timing
