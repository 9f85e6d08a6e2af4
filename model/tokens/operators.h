#pragma once

#include "model/ir/ir.h"

#include <string_view>

namespace warpscope::source {

struct BinaryOperator {
    std::string_view sign;
    int precedence = 0; ///< Higher binds tighter.
    ir::Opcode opcode = ir::Opcode::Move;

    bool isLogical() const { return precedence <= 2; }
    bool isComparison() const { return precedence == 6 || precedence == 7; }
    bool isShift() const { return precedence == 8; }
    bool needsIntegers() const {
        return (precedence >= 3 && precedence <= 5) || isShift() || sign == "%";
    }
};

inline constexpr std::array<BinaryOperator, 18> kBinaryOperators{{
    {"||", 1, ir::Opcode::Or},
    {"&&", 2, ir::Opcode::And},
    {"|", 3, ir::Opcode::Or},
    {"^", 4, ir::Opcode::Xor},
    {"&", 5, ir::Opcode::And},
    {"==", 6, ir::Opcode::Equal},
    {"!=", 6, ir::Opcode::NotEqual},
    {"<", 7, ir::Opcode::Less},
    {"<=", 7, ir::Opcode::LessEqual},
    {">", 7, ir::Opcode::Greater},
    {">=", 7, ir::Opcode::GreaterEqual},
    {"<<", 8, ir::Opcode::ShiftLeft},
    {">>", 8, ir::Opcode::ShiftRight},
    {"+", 9, ir::Opcode::Add},
    {"-", 9, ir::Opcode::Sub},
    {"*", 10, ir::Opcode::Mul},
    {"/", 10, ir::Opcode::Div},
    {"%", 10, ir::Opcode::Rem},
}};

/// Null for any other sign.
constexpr const BinaryOperator* binaryOperator(std::string_view sign) {
    for (const BinaryOperator& each : kBinaryOperators)
        if (each.sign == sign)
            return &each;
    return nullptr;
}

/// "=", "+=" and their kin.
constexpr bool isAssignmentSign(std::string_view sign) {
    return sign == "=" || (sign.ends_with('=') && binaryOperator(sign) == nullptr &&
                           binaryOperator(sign.substr(0, sign.size() - 1)) != nullptr);
}

} // namespace warpscope::source
