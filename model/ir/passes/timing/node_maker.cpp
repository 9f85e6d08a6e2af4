#include "model/ir/passes/timing/node_maker.h"

#include <algorithm>

namespace warpscope::ir::timing {
namespace {

bool isWord(Type type) {
    return !isFloat(type) && bytesOf(type) >= 4;
}

/// Narrow arithmetic is taken not to wrap, as a compiler takes it.
std::uint64_t offsetIn(Type type, std::uint64_t offset) {
    return bytesOf(type) < 8 ? extend(Type::I32, offset) : offset;
}

} // namespace

void NodeMaker::startPiece(Piece piece) {
    std::vector<PieceId> missing;
    PieceId known = piece.dominator;
    for (; known != kNone && !passed_[known]; known = code_.pieces[known].dominator)
        missing.push_back(known);
    for (; !dominators_.empty() && dominators_.back() != known; dominators_.pop_back())
        passed_[dominators_.back()] = false;
    piece.loop = loop();
    code_.pieces.push_back(std::move(piece));
    passed_.push_back(false);
    missing.insert(missing.begin(), this->piece());
    for (auto each = missing.rbegin(); each != missing.rend(); ++each)
        passed_[dominators_.emplace_back(*each)] = true;
}

NodeId NodeMaker::add(Node node) {
    const bool moves = node.kind <= Node::Kind::Reciprocal;
    node.piece = node.since = moves ? earliestPieceFor(node.inputs) : piece();
    const auto id = static_cast<NodeId>(code_.nodes.size());
    code_.pieces[node.piece].nodes.push_back(id);
    code_.nodes.push_back(std::move(node));
    return id;
}

PieceId NodeMaker::earliestPieceFor(const std::vector<Term>& inputs) const {
    if (inputs.empty())
        return 0;
    for (const std::uint32_t open : openLoops_) {
        const RolledLoop& loop = code_.loops[open];
        if (std::ranges::all_of(inputs, [&](const Term& in) { return code_.isFixedIn(loop, in); }))
            return code_.pieces[loop.first].dominator;
    }
    return piece();
}

Term NodeMaker::given(std::uint64_t bits, const Target& target) {
    const auto [entry, added] = made_.try_emplace({kNone, {Term{kNone, bits}}});
    if (added)
        entry->second = add({.kind = Node::Kind::Given, .target = target});
    return {entry->second};
}

bool NodeMaker::isNatural(const Term& term) const {
    return static_cast<std::int64_t>(term.offset) >= 0 &&
           (term.isConstant() || code_.nodes[term.node].natural);
}

Term NodeMaker::pure(const Operation& operation, std::vector<Term> inputs, Node::Kind kind) {
    Key key;
    for (const int part : {static_cast<int>(kind), static_cast<int>(operation.opcode),
                           isWord(operation.type) && operation.opcode <= Opcode::Mul
                               ? static_cast<int>(unsignedOf(bytesOf(operation.type)))
                               : static_cast<int>(operation.type),
                           static_cast<int>(operation.from), static_cast<int>(operation.mode)})
        key.first = key.first << 8 | part;
    std::copy_n(inputs.begin(), std::min(inputs.size(), key.second.size()), key.second.begin());
    NodeId& made = made_.try_emplace(key, kNone).first->second;
    if (made != kNone && hasPassed(code_.nodes[made].piece))
        return {made};
    const auto naturals = std::ranges::count_if(inputs, [&](auto& in) { return isNatural(in); });
    const Opcode opcode = operation.opcode;
    const bool natural = opcode == Opcode::And
                             ? naturals > 0
                             : naturals == std::ssize(inputs) && opcode != Opcode::Sub &&
                                   opcode != Opcode::Negate && opcode != Opcode::Not;
    made = add({.kind = kind,
                .operation = operation,
                .inputs = std::move(inputs),
                .instruction = instruction_,
                .target = target_,
                .natural = natural});
    return {made};
}

Term NodeMaker::plain(const Term& term, Type type) {
    if (term.isConstant() || term.offset == 0)
        return term;
    return pure({Opcode::Add, unsignedOf(std::max(4, bytesOf(type)))},
                {{term.node}, {kNone, term.offset}});
}

Term NodeMaker::sum(Type type, const Term& a, const Term& b) {
    const auto [first, second] = std::minmax(a.node, b.node);
    return {second == kNone ? first : pure({Opcode::Add, type}, {{first}, {second}}).node,
            offsetIn(type, a.offset + b.offset)};
}

Term NodeMaker::product(Type type, const Term& a, const Term& b) {
    if (a.isConstant() && !b.isConstant())
        return product(type, b, a);
    if (!b.isConstant()) {
        const Term first = plain(a, type);
        const Term second = plain(b, type);
        return pure({Opcode::Mul, type}, {std::min(first, second), std::max(first, second)});
    }
    const std::uint64_t offset = offsetIn(type, a.offset * b.offset);
    if (a.isConstant() || b.offset <= 1)
        return {b.offset == 0 ? kNone : a.node, offset};
    const Node& node = code_.nodes[a.node];
    const bool scaled =
        node.is(Opcode::Mul) && isWord(node.operation.type) && node.inputs[1].isConstant();
    const Term factor{kNone, b.offset * (scaled ? node.inputs[1].offset : 1)};
    return {pure({Opcode::Mul, type}, {scaled ? node.inputs[0] : Term{a.node}, factor}).node,
            offset};
}

std::optional<Term> NodeMaker::linear(const Operation& operation, const std::vector<Term>& in) {
    const Type type = operation.type;
    switch (operation.opcode) {
    case Opcode::Convert:
        return !isFloat(operation.from) && operation.from != Type::Bool &&
                       (isWord(operation.from) || in[0].offset == 0)
                   ? std::optional(in[0])
                   : std::nullopt;
    case Opcode::Add:
        return sum(type, in[0], in[1]);
    case Opcode::Sub:
        return Term{in[0].node == in[1].node ? kNone
                    : in[1].isConstant()     ? in[0].node
                                             : pure(operation, {{in[0].node}, {in[1].node}}).node,
                    offsetIn(type, in[0].offset - in[1].offset)};
    case Opcode::Mul:
        return product(type, in[0], in[1]);
    case Opcode::MulAdd:
        return sum(type, product(type, in[0], in[1]), in[2]);
    case Opcode::ShiftLeft:
        if (in[1].isConstant() && in[1].offset < 32)
            return product(type, in[0], {kNone, std::uint64_t{1} << in[1].offset});
        return std::nullopt;
    default:
        return std::nullopt;
    }
}

/// The result, if it is a constant or a value that there is already.
std::optional<Term> NodeMaker::evident(const Operation& operation,
                                       const std::vector<Term>& in) const {
    const Opcode opcode = operation.opcode;
    if (opcode == Opcode::Move || in.empty())
        return in.empty() ? std::nullopt : std::optional(in[0]);
    if (std::ranges::all_of(in, &Term::isConstant))
        return Term{kNone, evaluate(operation, in[0].offset, in[1 % in.size()].offset,
                                    in[2 % in.size()].offset)};
    if (opcode == Opcode::Select && in[0].isConstant())
        return in[(in[0].offset & 1) != 0 ? 1 : 2];
    if (in[0].isConstant())
        return std::nullopt;
    const bool withZero = in.size() == 2 && in[1] == Term{};
    if (withZero && (opcode == Opcode::Or || opcode == Opcode::Xor || opcode == Opcode::ShiftRight))
        return in[0];
    const Node& first = code_.nodes[in[0].node];
    const bool asksIfTrue = (opcode == Opcode::Convert && operation.type == Type::Bool) ||
                            (opcode == Opcode::NotEqual && withZero);
    if (asksIfTrue && in[0].offset == 0 && first.is(Opcode::Convert) &&
        first.operation.from == Type::Bool)
        return first.inputs[0];
    return std::nullopt;
}

Term NodeMaker::compute(const Instruction& instruction, const Target& target,
                        std::vector<Term> inputs) {
    instruction_ = &instruction;
    target_ = target;
    Operation operation = operationOf(instruction);
    if (const std::optional<Term> result = evident(operation, inputs))
        return *result;
    if (const auto result = isWord(operation.type) ? linear(operation, inputs) : std::nullopt)
        return *result;
    for (int at = 0; at < std::ssize(inputs); ++at)
        inputs[at] = plain(inputs[at], operandType(operation, at));
    if (isIntegerDivision(operation.opcode, operation.type)) {
        if (isNatural(inputs[0]) && isNatural(inputs[1]))
            operation.type = unsignedOf(bytesOf(operation.type));
        if (!inputs[1].isConstant())
            inputs.push_back(pure({}, {inputs[1]}, Node::Kind::Reciprocal));
    }
    return pure(operation, std::move(inputs));
}

} // namespace warpscope::ir::timing
