#include "model/launch/host/state/calculator.h"

#include "model/launch/host/state/memory.h"

namespace warpscope::source::host {

const Term* Calculator::termOf(const HostValue& value) {
    return value.is(HostValue::Kind::Formula)
               ? value.term
               : &terms.emplace_back(Term{Term::Kind::Constant, value.bits});
}

HostValue Calculator::apply(const ir::Operation& operation,
                            std::initializer_list<HostValue> operands) {
    constexpr int kLargestTerm = 2000;
    HostValue result = HostValue::unknown(numberType(ir::resultType(operation)));
    std::array<std::uint64_t, 3> bits{};
    bool numbers = true;
    bool computable = true;
    for (std::size_t k = 0; const HostValue& operand : operands) {
        result.deriveFrom(operand);
        bits[k++] = operand.bits;
        numbers = numbers && operand.is(HostValue::Kind::Number);
        computable = computable && operand.isComputable();
    }
    if (!computable ||
        (numbers && bits[1] == 0 && ir::isIntegerDivision(operation.opcode, operation.type)))
        return result;
    if (numbers) {
        result.kind = HostValue::Kind::Number;
        result.bits = ir::evaluate(operation, bits[0], bits[1], bits[2]);
        return result;
    }
    Term term{Term::Kind::Operation, 0, operation};
    for (std::size_t k = 0; const HostValue& operand : operands) {
        const Term* part = term.operands[k++] = termOf(operand);
        term.size += part->size;
        term.isRandom = term.isRandom || part->isRandom;
    }
    if (term.size <= kLargestTerm) {
        result.kind = HostValue::Kind::Formula;
        result.term = &terms.emplace_back(term);
    }
    return result;
}

HostValue Calculator::convert(const HostValue& value, ir::Type scalar) {
    if (value.isComputable())
        return value.scalar() == scalar
                   ? value
                   : apply({ir::Opcode::Convert, scalar, 0, value.scalar()}, {value});
    if (scalar == ir::Type::Bool && value.is(HostValue::Kind::Pointer))
        return truthOf(value);
    HostValue result = HostValue::unknown(numberType(scalar));
    result.deriveFrom(value);
    result.isMissingItself = value.isMissingItself;
    return result;
}

HostValue Calculator::truthOf(const HostValue& value) {
    const bool pointer = value.is(HostValue::Kind::Pointer);
    const bool known = pointer
                           ? value.cell == nullptr || !value.cell->isStandIn
                           : value.is(HostValue::Kind::Function) || value.is(HostValue::Kind::Text);
    if (!known)
        return pointer ? HostValue::unknown(numberType(ir::Type::Bool))
                       : convert(value, ir::Type::Bool);
    HostValue truth = HostValue::number(ir::Type::Bool, !pointer || value.cell != nullptr ? 1 : 0);
    truth.deriveFrom(value);
    return truth;
}

HostValue Calculator::binary(std::string_view sign, const HostValue& left, const HostValue& right) {
    const BinaryOperator& op = *binaryOperator(sign);
    const auto isNumeric = [](const HostValue& each) {
        return isKind(each.type, HostType::Kind::Number);
    };
    if (!isNumeric(left) || !isNumeric(right))
        return onPointers(op, left, right);
    const ir::Type type =
        op.isShift() ? promoted(left.scalar()) : commonType(left.scalar(), right.scalar());
    if (op.needsIntegers() && ir::isFloat(type))
        return HostValue::unknown();
    return apply({op.opcode, type},
                 {convert(left, type), convert(right, op.isShift() ? ir::Type::U32 : type)});
}

HostValue Calculator::onPointers(const BinaryOperator& op, const HostValue& left,
                                 const HostValue& right) {
    const auto isPointer = [](const HostValue& each) { return each.is(HostValue::Kind::Pointer); };
    const auto isNull = [&](const HostValue& each) {
        return isPointer(each) ? each.cell == nullptr : each.asInteger() == 0;
    };
    const bool equality = op.sign == "==" || op.sign == "!=";
    const std::int64_t stride = left.type != nullptr ? strideOf(left.type->element) : 1;
    HostValue result;
    if (op.sign == "+" && isPointer(right) && !isPointer(left))
        return onPointers(op, right, left);
    if ((op.sign == "+" || op.sign == "-") && isPointer(left) && !isPointer(right))
        return moved(left, binary("*", convert(right, ir::Type::I64),
                                  HostValue::integer(op.sign == "+" ? stride : -stride)));
    if (equality && (isNull(left) || isNull(right))) {
        result = binary(op.sign, truthOf(left), truthOf(right));
    } else if (isPointer(left) && isPointer(right) && left.cell == right.cell &&
               left.offset.isFixed() && right.offset.isFixed()) {
        result = binary(op.sign, HostValue::integer(left.offset.bytes / stride),
                        HostValue::integer(right.offset.bytes / stride));
    } else if (equality && left.kind == right.kind &&
               (left.is(HostValue::Kind::Text) || left.is(HostValue::Kind::Function))) {
        result =
            HostValue::number(ir::Type::Bool, sameValue(left, right) == (op.sign == "==") ? 1 : 0);
    }
    result.deriveFrom(left);
    result.deriveFrom(right);
    return result;
}

HostValue Calculator::unary(std::string_view sign, const HostValue& operand) {
    if (sign == "!")
        return apply({ir::Opcode::Xor, ir::Type::Bool},
                     {truthOf(operand), HostValue::number(ir::Type::Bool, 1)});
    if (sign == "+")
        return operand;
    const ir::Type type = operand.isComputable() ? promoted(operand.scalar()) : ir::Type::I32;
    if (sign == "~" && ir::isFloat(type))
        return HostValue::unknown();
    return apply({sign == "-" ? ir::Opcode::Negate : ir::Opcode::Not, type},
                 {convert(operand, type)});
}

HostValue Calculator::moved(HostValue pointer, const HostValue& bytes) {
    constexpr std::int64_t kFarthest = std::int64_t{1} << 48;
    HostValue start = HostValue::integer(pointer.offset.bytes);
    if (pointer.offset.formula != nullptr) {
        start.kind = HostValue::Kind::Formula;
        start.term = pointer.offset.formula;
    }
    const HostValue sum = apply({ir::Opcode::Add, ir::Type::I64}, {start, bytes});
    const auto fixed = static_cast<std::int64_t>(sum.bits);
    const bool known =
        pointer.offset.known && sum.isComputable() && fixed > -kFarthest && fixed < kFarthest;
    pointer.offset = known ? Offset{fixed, sum.term} : Offset{.known = false};
    pointer.deriveFrom(bytes);
    return pointer;
}

HostValue Calculator::newCounter() {
    return {.kind = HostValue::Kind::Formula,
            .type = numberType(ir::Type::I64),
            .term = &terms.emplace_back(Term{Term::Kind::Counter, ++serial})};
}

/// The mixing is SplitMix64's.
HostValue Calculator::random(std::span<const HostValue> counters) {
    constexpr std::uint64_t kGamma = 0x9E3779B97F4A7C15;
    const auto number = [](std::uint64_t bits) { return HostValue::number(ir::Type::U64, bits); };
    HostValue bits{
        .kind = HostValue::Kind::Formula,
        .type = numberType(ir::Type::U64),
        .term = &terms.emplace_back(Term{.bits = ++serial * kGamma * kGamma, .isRandom = true})};
    for (const HostValue& counter : counters)
        bits = binary("*", binary("+", bits, counter), number(kGamma));
    for (const auto& [shift, factor] :
         {std::pair(30, 0xBF58476D1CE4E5B9), std::pair(27, 0x94D049BB133111EB)})
        bits = binary("*", binary("^", bits, binary(">>", bits, number(shift))), number(factor));
    return convert(binary(">>", bits, number(33)), ir::Type::I32);
}

std::optional<std::uint64_t> evaluate(const Term& term, const Counters& counters) {
    if (term.kind == Term::Kind::Constant)
        return term.bits;
    if (term.kind == Term::Kind::Counter)
        return counters.contains(term.bits) ? std::optional(counters.at(term.bits)) : std::nullopt;
    std::array<std::uint64_t, 3> bits{};
    for (std::size_t k = 0; k < bits.size() && term.operands[k] != nullptr; ++k) {
        const std::optional<std::uint64_t> operand = evaluate(*term.operands[k], counters);
        if (!operand)
            return std::nullopt;
        bits[k] = *operand;
    }
    return ir::evaluate(term.operation, bits[0], bits[1], bits[2]);
}

bool isLinear(const Term& term) {
    if (term.kind != Term::Kind::Operation)
        return !term.isRandom;
    const auto isConstant = [&](int k) { return term.operands[k]->kind == Term::Kind::Constant; };
    const ir::Opcode opcode = term.operation.opcode;
    const bool linear = opcode == ir::Opcode::Add || opcode == ir::Opcode::Sub ||
                        opcode == ir::Opcode::Convert ||
                        (opcode == ir::Opcode::Mul && (isConstant(0) || isConstant(1))) ||
                        (opcode == ir::Opcode::ShiftLeft && isConstant(1));
    return linear && !ir::isFloat(term.operation.type) && ir::bytesOf(term.operation.type) >= 4 &&
           isLinear(*term.operands[0]) &&
           (term.operands[1] == nullptr || isLinear(*term.operands[1]));
}

} // namespace warpscope::source::host
