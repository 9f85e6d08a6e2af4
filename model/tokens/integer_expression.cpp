#include "model/tokens/integer_expression.h"

#include "model/ir/evaluate.h"
#include "model/tokens/limits.h"
#include "model/tokens/literals.h"
#include "model/tokens/operators.h"

namespace warpscope::source {
namespace {

class IntegerExpression {
public:
    IntegerExpression(std::span<const Token> tokens, const NameValues& valueOf)
        : rest(tokens), valueOf(valueOf) {
        if (!rest.empty() && rest.back().kind == TokenKind::End)
            rest = rest.first(rest.size() - 1);
    }

    std::optional<std::int64_t> run() {
        const Number result = conditional();
        if (malformed || result.undefined || !rest.empty())
            return std::nullopt;
        return static_cast<std::int64_t>(result.bits);
    }

private:
    struct Number {
        std::uint64_t bits = 0;
        bool isUnsigned = false;
        bool undefined = false; ///< Divided by zero, which is harmless in an operand not chosen.
    };

    bool accept(std::string_view sign) {
        if (rest.empty() || !rest[0].is(sign))
            return false;
        rest = rest.subspan(1);
        return true;
    }

    Number fail() {
        malformed = true;
        rest = {};
        return {};
    }

    Number conditional() {
        const Number condition = binary(1);
        if (!accept("?"))
            return condition;
        const DepthGuard guard(depth);
        const Number yes = conditional();
        const Number no = accept(":") ? conditional() : fail();
        const Number chosen = condition.bits != 0 ? yes : no;
        return {chosen.bits, yes.isUnsigned || no.isUnsigned,
                condition.undefined || chosen.undefined};
    }

    Number binary(int precedence) {
        Number left = unary();
        while (!rest.empty()) {
            const BinaryOperator* op = binaryOperator(rest[0].text);
            if (op == nullptr || op->precedence < precedence)
                break;
            rest = rest.subspan(1);
            left = apply(*op, left, binary(op->precedence + 1));
        }
        return left;
    }

    static Number apply(const BinaryOperator& op, Number a, Number b) {
        if (op.isLogical()) {
            const Number decisive = (a.bits != 0) == (op.sign == "||") ? a : b;
            return {decisive.bits != 0 ? 1U : 0U, false, a.undefined || decisive.undefined};
        }
        const bool isUnsigned = a.isUnsigned || (b.isUnsigned && !op.isShift());
        const bool divides = op.opcode == ir::Opcode::Div || op.opcode == ir::Opcode::Rem;
        return {
            ir::evaluate({op.opcode, isUnsigned ? ir::Type::U64 : ir::Type::I64}, a.bits, b.bits),
            isUnsigned && !op.isComparison(),
            a.undefined || b.undefined || (divides && b.bits == 0)};
    }

    Number unary() {
        const DepthGuard guard(depth);
        if (rest.empty() || depth > kMaxNesting)
            return fail();
        const Token& token = rest[0];
        rest = rest.subspan(1);
        if (token.is("(")) {
            const Number inner = conditional();
            return accept(")") ? inner : fail();
        }
        if (token.kind != TokenKind::Punctuator)
            return primary(token);
        const Number operand = unary();
        if (token.is("!"))
            return {operand.bits == 0 ? 1U : 0U, false, operand.undefined};
        if (token.is("-") || token.is("~"))
            return {~operand.bits + (token.is("-") ? 1 : 0), operand.isUnsigned, operand.undefined};
        return token.is("+") ? operand : fail();
    }

    Number primary(const Token& token) {
        if (token.is("true") || token.is("false"))
            return {token.is("true") ? 1U : 0U};
        if (token.isIdentifier()) {
            const auto value = valueOf ? valueOf(token) : std::nullopt;
            return value ? Number{static_cast<std::uint64_t>(*value)} : fail();
        }
        const auto literal = literalOf(token);
        if (!literal || ir::isFloat(literal->type))
            return fail();
        return {literal->bits, literal->type == ir::Type::U64 ||
                                   token.text.find_first_of("uU") != std::string::npos};
    }

    std::span<const Token> rest;
    const NameValues& valueOf;
    int depth = 0;
    bool malformed = false;
};

} // namespace

std::optional<std::int64_t> evaluateInteger(std::span<const Token> tokens,
                                            const NameValues& valueOf) {
    return IntegerExpression(tokens, valueOf).run();
}

} // namespace warpscope::source
