#include "model/advice/statements.h"

#include "model/advice/variables.h"
#include "model/tokens/words.h"

#include <algorithm>

namespace warpscope::advice {
namespace {

bool hasHead(const source::Token& first) {
    return source::isOneOf(first.text, {"if", "for", "while", "switch"});
}

/// The parenthesis after `if`, `if constexpr` or `for`.
std::size_t headOpening(const Code& code, std::size_t start) {
    const std::size_t keyword = afterDirectives(code, start);
    return keyword + (code[keyword + 1].is("constexpr") ? 2 : 1);
}

std::size_t endOfStatement(const Code& code, std::size_t start) {
    int openIfs = 0;
    for (std::size_t at = afterDirectives(code, start); at < code.size();) {
        if (hasHead(code[at])) {
            openIfs += code[at].is("if") ? 1 : 0;
            at = afterDirectives(code, code.partner(headOpening(code, at)) + 1);
            continue;
        }
        at = (code[at].is("{") ? code.partner(at) : code.nextOutside(at, {";"})) + 1;
        if (openIfs-- == 0 || !code[at].is("else"))
            return std::min(at, code.size());
        at = afterDirectives(code, at + 1);
    }
    return code.size();
}

std::vector<Span> statementsBetween(const Code& code, std::size_t begin, std::size_t end) {
    std::vector<Span> statements;
    for (std::size_t at = begin; at < std::min(end, code.size()); at = statements.back().end)
        statements.push_back({at, endOfStatement(code, at)});
    return statements;
}

/// Those of the function around a token, or of the snippet.
std::vector<Span> outermostStatements(const Code& code, std::size_t token) {
    if (const Function* function = code.functionAround(token))
        return statementsOf(code, code.bodyOf(*function));
    return code.functions().empty() ? statementsBetween(code, 0, code.size()) : std::vector<Span>{};
}

/// The statements of the block or the branch of a statement in which a token lies.
std::vector<Span> statementsWithin(const Code& code, Span statement, std::size_t token) {
    const std::size_t first = afterDirectives(code, statement.begin);
    if (code[first].is("{"))
        return statementsOf(code, {first, statement.end});
    if (!hasHead(code[first]))
        return {};
    const Span governed = governedBy(code, statement);
    return {token < governed.end ? governed : Span{governed.end + 1, statement.end}};
}

} // namespace

std::size_t afterDirectives(const Code& code, std::size_t at) {
    while (at < code.size() && code.inDirective(at))
        ++at;
    return at;
}

std::vector<Span> statementsOf(const Code& code, Span statement) {
    if (!code[statement.begin].is("{"))
        return {statement};
    return statementsBetween(code, statement.begin + 1, statement.end - 1);
}

Span headOf(const Code& code, Span statement) {
    const std::size_t opening = headOpening(code, statement.begin);
    return {opening + 1, code.partner(opening)};
}

Span governedBy(const Code& code, Span statement) {
    const std::size_t start = headOf(code, statement).end + 1;
    return {start, endOfStatement(code, start)};
}

std::vector<Span> statementsAround(const Code& code, std::size_t token) {
    std::vector<Span> around;
    for (std::vector<Span> level = outermostStatements(code, token);;) {
        const auto found = std::ranges::find_if(level, [&](Span s) { return s.contains(token); });
        if (found == level.end())
            return around;
        const Span statement = *found;
        if (!code[afterDirectives(code, statement.begin)].is("{"))
            around.push_back(statement);
        level = statementsWithin(code, statement, token);
    }
}

bool isIfWithoutElse(const Code& code, Span statement) {
    return code[statement.begin].is("if") && governedBy(code, statement).end == statement.end;
}

bool returnsEarly(const Code& code, Span statement) {
    if (!isIfWithoutElse(code, statement))
        return false;
    const std::vector<Span> inner = statementsOf(code, governedBy(code, statement));
    return inner.size() == 1 && code[inner[0].begin].is("return") &&
           code[inner[0].begin + 1].is(";");
}

void addGuards(const Code& code, Span condition, bool negated, std::vector<Guard>& guards) {
    const auto [first, end] = withoutParentheses(code, condition);
    const bool splits = code.nextOutside(first, {negated ? "?" : "||", "?"}) >= end;
    for (std::size_t at = first; at < end; at = guards.back().tokens.end + 1) {
        const std::size_t joint = splits ? code.nextOutside(at, {negated ? "||" : "&&"}) : end;
        guards.push_back({{at, std::min(joint, end)}, negated});
    }
}

std::vector<Guard> guardsAround(const Code& code, std::size_t token) {
    std::vector<Guard> guards;
    for (const Span statement : outermostStatements(code, token)) {
        if (statement.end <= token && returnsEarly(code, statement))
            addGuards(code, headOf(code, statement), true, guards);
    }
    for (const Span statement : statementsAround(code, token)) {
        const source::Token& keyword = code[afterDirectives(code, statement.begin)];
        if (!hasHead(keyword) || !governedBy(code, statement).contains(token))
            continue;
        const Span head = headOf(code, statement);
        const std::size_t test = code.nextOutside(head.begin, {";"}) + 1;
        if (keyword.is("if"))
            addGuards(code, head, false, guards);
        else if (keyword.is("for") && test < head.end)
            addGuards(code, {test, code.nextOutside(test, {";"})}, false, guards);
    }
    return guards;
}

bool isUnconditionalIn(const Code& code, Span statement, std::size_t token) {
    const std::size_t first = afterDirectives(code, statement.begin);
    const bool inHeadOfIf = code[first].is("if") && headOf(code, statement).contains(token);
    return (inHeadOfIf || (!hasHead(code[first]) && !code[first].is("do"))) &&
           !code.mentionsAnyOf({first, token}, {"?", "&&", "||", "sizeof"});
}

std::optional<CountedLoop> countedLoopAt(const Code& code, Span statement) {
    if (!code[afterDirectives(code, statement.begin)].is("for"))
        return std::nullopt;
    const Span head = headOf(code, statement);
    const Span governed = governedBy(code, statement);
    const std::size_t test = code.nextOutside(head.begin, {";", ","}) + 1;
    const std::size_t step = code.nextOutside(test, {";", "&&", "||", ",", "?"}) + 1;
    const std::string& counter = code[test].text;
    const std::string counting = code.spellingOf({step, head.end});
    const Declaration* declaration = code.declarationOf(test);
    // One that is declared before the loop must be of no use after it.
    if (declaration == nullptr || declaration->parameter ||
        (!head.contains(declaration->name) &&
         code.mentions({governed.end, declaration->scope.end}, counter)))
        return std::nullopt;
    if (!code[test - 4].is(counter) || !code[test - 2].is("0") || !code[test + 1].is("<") ||
        !source::isOneOf(counting, {counter + " ++", "++ " + counter, counter + " += 1"}) ||
        changesWithin(code, {test, step}, governed))
        return std::nullopt;
    return CountedLoop{
        counter, declaration->type, {test + 2, step - 1}, governed, statementsOf(code, governed)};
}

std::string_view indentationAt(const Code& code, std::size_t token) {
    const std::string_view text = code.text();
    const std::size_t start = text.rfind('\n', code.beginOf(token)) + 1;
    return text.substr(start, text.find_first_not_of(" \t", start) - start);
}

} // namespace warpscope::advice
