#pragma once

// The meaning of the pure instructions on one lane: for constant folding, and as the plain
// reference that the executor's fast paths are tested against.

#include "model/program/ir.h"

namespace warpscope::ir {

struct Operation {
    Opcode opcode = Opcode::Move;
    Type type = Type::U64;
    std::uint8_t mode = 0;
    Type from = Type::U64;
};

constexpr bool isPure(Opcode opcode) {
    return opcode <= Opcode::Math;
}

/// The bits of a type, sign- or zero-extended to 64.
constexpr std::uint64_t extend(Type type, std::uint64_t bits) {
    const int spare = type == Type::Bool ? 63 : 64 - 8 * bytesOf(type);
    return isSigned(type)
               ? static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << spare) >> spare)
               : bits << spare >> spare;
}

double floatValue(Type type, std::uint64_t bits);
std::uint64_t floatBits(Type type, double value);

Type operandType(const Operation& operation, int index);
Type resultType(const Operation& operation);

/// The result, extended. Integer division by zero gives all ones: callers check for it.
std::uint64_t evaluate(const Operation& operation, std::uint64_t a, std::uint64_t b = 0,
                       std::uint64_t c = 0);

} // namespace warpscope::ir
