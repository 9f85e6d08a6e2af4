#include "model/advice/variables.h"

#include "model/advice/statements.h"
#include "model/cuda/lowering/math_functions.h"
#include "model/tokens/operators.h"
#include "model/tokens/token_patterns.h"
#include "model/tokens/words.h"

#include <algorithm>
#include <charconv>
#include <set>

namespace warpscope::advice {
namespace {

/// Definitions and macros are followed no further than this.
constexpr int kDeepestDefinition = 8;

bool assignsOrCounts(const source::Token& token) {
    return source::isAssignmentSign(token.text) || token.is("++") || token.is("--");
}

bool namesVariable(const Code& code, std::size_t token) {
    return source::isName(code[token]) && !code[token - 1].is(".") && !code[token - 1].is("->");
}

/// A function that takes a reference may write it, and so may a macro that assigns anything.
bool mayBeWrittenByCallee(const Code& code, Span argument) {
    const std::size_t opening = code.enclosing(argument.begin);
    if (!code[opening].is("(") || !source::isOneOf(code[argument.begin - 1].text, {"(", ","}) ||
        !source::isOneOf(code[argument.end].text, {")", ","}))
        return false;
    std::size_t callee = opening - 1;
    if (code[callee].is(">")) {
        while (callee > 0 && !code[callee + 1].is("<"))
            --callee;
    }
    if (const Macro* macro = code.macroNamed(code[callee].text))
        return macro->name != callee && hasSideEffects(code, macro->body);
    return code[callee].is("swap") ||
           std::ranges::any_of(code.functions(), [&](const Function& function) {
               return code[function.name].is(code[callee].text) &&
                      std::ranges::any_of(function.parameters, [&](Span parameter) {
                          return code.mentions(parameter, "&") &&
                                 !code.mentions(parameter, "const");
                      });
           });
}

/// `float& r = x;`
bool isBoundToReference(const Code& code, Span access) {
    const Declaration* reference = code.declarationOf(access.begin - 2);
    return code[access.begin - 1].is("=") && code[access.begin - 3].is("&") &&
           reference != nullptr && !code.mentions(reference->type, "const");
}

bool goesThroughPointer(const Code& code, Span access) {
    const Declaration* declaration = code.declarationOf(access.begin);
    const bool ownArray =
        declaration != nullptr && !declaration->pointer && !declaration->parameter;
    return (code[access.begin + 1].is("[") && !ownArray) || code.mentions(access, "->");
}

bool keepsItsValue(const Code& code, const Declaration& declaration) {
    return !changesWithin(code, {declaration.name, declaration.name + 1},
                          {declaration.name + 1, declaration.scope.end});
}

bool isUniformTo(const Code& code, Span expression, int depth) {
    if (depth > kDeepestDefinition || !onlyComputes(code, expression))
        return false;
    for (std::size_t at = expression.begin; at < expression.end; ++at) {
        if (!namesVariable(code, at))
            continue;
        const Declaration* declaration = code.declarationOf(at);
        const Macro* macro = code.macroNamed(code[at].text);
        const Function* function = code.functionAround(at);
        if (source::isOneOf(code[at].text, {"threadIdx", "blockIdx"}) ||
            (macro != nullptr && !isUniformTo(code, macro->body, depth + 1)))
            return false;
        if (declaration == nullptr)
            continue;
        const bool given = declaration->parameter
                               ? function != nullptr && function->kernel
                               : !declaration->initialiser.empty() &&
                                     isUniformTo(code, declaration->initialiser, depth + 1);
        if (!given || !keepsItsValue(code, *declaration))
            return false;
    }
    return true;
}

} // namespace

Span withoutParentheses(const Code& code, Span expression) {
    while (code[expression.begin].is("(") && code.partner(expression.begin) + 1 == expression.end)
        expression = {expression.begin + 1, expression.end - 1};
    return expression;
}

std::vector<Span> operandsOf(const Code& code, Span expression, std::string_view sign) {
    const Span whole = withoutParentheses(code, expression);
    const int precedence = source::binaryOperator(sign)->precedence;
    std::vector<Span> operands{whole};
    for (std::size_t at = whole.begin; at < whole.end; ++at) {
        const source::BinaryOperator* other = source::binaryOperator(code[at].text);
        if (source::opensBracket(code[at])) {
            at = code.partner(at);
        } else if (code[at].is(sign) && at > operands.back().begin) {
            operands.back().end = at;
            operands.push_back({at + 1, whole.end});
        } else if (code[at].is("?") || (other != nullptr && other->precedence <= precedence)) {
            return {whole};
        }
    }
    return operands;
}

std::optional<std::uint64_t> integerOf(const Code& code, Span expression) {
    const Span number = withoutParentheses(code, expression);
    const std::string& text = code[number.begin].text;
    std::uint64_t value = 0;
    const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool decimal = error == std::errc() && (text[0] != '0' || rest == text.data() + 1) &&
                         text.find_first_not_of("uUlL", rest - text.data()) == std::string::npos;
    return number.end == number.begin + 1 && decimal ? std::optional(value) : std::nullopt;
}

Span accessAt(const Code& code, std::size_t name) {
    std::size_t end = name + 1;
    while (source::isOneOf(code[end].text, {"[", ".", "->"}))
        end = code[end].is("[") ? code.partner(end) + 1 : end + 2;
    return {name, end};
}

bool isPrefixAt(const Code& code, std::size_t sign) {
    const source::Token& before = code[sign - 1];
    if (before.is(")")) {
        const Span inside{code.partner(sign - 1) + 1, sign - 1};
        return code[sign - 2].is("*") || bytesOfType(code, {inside.begin, inside.begin + 1}) ||
               source::isOneOf(code[inside.begin - 2].text, {"if", "for", "while"}) ||
               code[inside.begin].text.ends_with("_t");
    }
    return !source::isName(before) && !source::isTypeKeyword(before) && !before.is("]") &&
           before.kind != source::TokenKind::Number;
}

bool isWrittenAt(const Code& code, Span access) {
    if (mayBeWrittenByCallee(code, access) || isBoundToReference(code, access))
        return true;
    while (code[access.begin - 1].is("(") && code[access.end].is(")") &&
           !code[access.begin - 2].isIdentifier())
        access = {access.begin - 1, access.end + 1};
    const source::Token& before = code[access.begin - 1];
    return assignsOrCounts(code[access.end]) || before.is("++") || before.is("--") ||
           (before.is("&") && isPrefixAt(code, access.begin - 1));
}

bool changesAt(const Code& code, std::size_t name) {
    const Span access = accessAt(code, name);
    return namesVariable(code, name) && isWrittenAt(code, access) &&
           !goesThroughPointer(code, access);
}

bool storesToMemoryAt(const Code& code, std::size_t token) {
    // `*p = v`, `*(p + i) = v` and `(...)[i] = v`
    if (code[token].is("*") && isPrefixAt(code, token))
        return source::isAssignmentSign(
            code[code.nextOutside(token, {"=", "+=", "-=", "*=", "/=", "|=", "&=", "^=", ";", ","})]
                .text);
    if (code[token].is(")") && source::isOneOf(code[token + 1].text, {"[", "->"}))
        return assignsOrCounts(code[accessAt(code, token).end]);
    const Span access = accessAt(code, token);
    const Declaration* declaration = namesVariable(code, token) && isWrittenAt(code, access)
                                         ? code.declarationOf(token)
                                         : nullptr;
    if (declaration == nullptr)
        return namesVariable(code, token) && goesThroughPointer(code, access) &&
               isWrittenAt(code, access);
    const bool outlivesThread =
        code.functionAround(declaration->name) == nullptr || code[declaration->name - 1].is("&");
    return declaration->name != token && (outlivesThread || goesThroughPointer(code, access));
}

bool changesWithin(const Code& code, Span expression, Span tokens) {
    for (std::size_t at = tokens.begin; at < std::min(tokens.end, code.size()); ++at) {
        if (!code[at].isIdentifier())
            continue;
        const Macro* macro = code.macroNamed(code[at].text);
        const Span written = macro != nullptr ? macro->body : Span{at, at + 1};
        for (std::size_t name = written.begin; name < written.end; ++name) {
            if (code[name].isIdentifier() && !isMacroParameter(code, name) &&
                code.mentions(expression, code[name].text) && changesAt(code, name))
                return true;
        }
    }
    return false;
}

bool hasSideEffects(const Code& code, Span expression) {
    for (std::size_t at = expression.begin; at < expression.end; ++at) {
        if (assignsOrCounts(code[at]) || code[at].text.starts_with("atomic"))
            return true;
    }
    return false;
}

bool onlyComputes(const Code& code, Span tokens) {
    for (std::size_t at = tokens.begin; at < tokens.end; ++at) {
        const bool called = source::isName(code[at]) && code[at + 1].is("(");
        const Macro* macro = code.macroNamed(code[at].text);
        if (code[at].is("[") || code[at].is("->") || (code[at].is("*") && isPrefixAt(code, at)) ||
            (called && !source::isMathFunction(code[at].text) &&
             !code[at].text.starts_with("make_")) ||
            (macro != nullptr && code.mentionsAnyOf(macro->body, {"[", "->"})))
            return false;
    }
    return true;
}

Span definitionOf(const Code& code, Span expression) {
    Span value = withoutParentheses(code, expression);
    for (int depth = 0; depth < kDeepestDefinition && value.end == value.begin + 1; ++depth) {
        const Declaration* declaration = code.declarationOf(value.begin);
        if (declaration == nullptr || declaration->parameter || declaration->initialiser.empty() ||
            !keepsItsValue(code, *declaration) || !onlyComputes(code, declaration->initialiser) ||
            hasSideEffects(code, declaration->initialiser) ||
            changesWithin(code, declaration->initialiser,
                          {declaration->initialiser.end, declaration->scope.end}))
            break;
        value = withoutParentheses(code, declaration->initialiser);
    }
    return value;
}

bool dependsOn(const Code& code, Span expression,
               const std::function<bool(std::size_t name)>& test) {
    std::vector<Span> waiting{expression};
    std::set<std::size_t> followed;
    while (!waiting.empty()) {
        const Span span = waiting.back();
        waiting.pop_back();
        for (std::size_t at = span.begin; at < span.end; ++at) {
            if (!namesVariable(code, at))
                continue;
            if (test(at))
                return true;
            const Macro* macro = code.macroNamed(code[at].text);
            const Declaration* declaration = code.declarationOf(at);
            const Span value = macro != nullptr         ? macro->body
                               : declaration != nullptr ? declaration->initialiser
                                                        : Span{};
            if (followed.insert(value.begin).second)
                waiting.push_back(value);
        }
    }
    return false;
}

bool isUniform(const Code& code, Span expression) {
    return isUniformTo(code, expression, 0);
}

std::optional<Span> upperBoundOf(const Code& code, Span expression, std::size_t place) {
    const std::string spelling = code.spellingOf(withoutParentheses(code, expression));
    for (const Guard& guard : guardsAround(code, place)) {
        const Span test = withoutParentheses(code, guard.tokens);
        const std::size_t sign = code.nextOutside(test.begin, {guard.negated ? ">=" : "<"});
        const Span bound{sign + 1, test.end};
        if (sign < test.end && code.spellingOf({test.begin, sign}) == spelling &&
            !code.mentionsAnyOf(bound, {"&&", "||", "?"}) && isUniform(code, bound) &&
            !changesWithin(code, expression, {code.partner(code.enclosing(sign)), place}))
            return withoutParentheses(code, bound);
    }
    return std::nullopt;
}

} // namespace warpscope::advice
