#include "model/advice/addresses.h"

#include "model/advice/variables.h"
#include "model/tokens/token_patterns.h"
#include "model/tokens/words.h"

#include <algorithm>

namespace warpscope::advice {
namespace {

using Reached = std::optional<std::uint64_t>;

constexpr int kDeepestAlias = 4;

/// With the parentheses around it that belong to no call.
Span withParentheses(const Code& code, Span span) {
    while (code[span.begin - 1].is("(") && code.partner(span.begin - 1) == span.end &&
           !source::isName(code[span.begin - 2]) && !code[span.begin - 2].is(">"))
        span = {span.begin - 1, span.end + 1};
    return span;
}

/// `(T*)p` or `reinterpret_cast<T*>(p)`
struct PointerCast {
    Span whole;
    Span type;
};

std::optional<PointerCast> castAround(const Code& code, Span pointer) {
    const std::size_t before = pointer.begin - 1;
    if (code[before].is(")") && code[before - 1].is("*"))
        return PointerCast{{code.partner(before), pointer.end}, {code.partner(before), before}};
    if (!code[before].is("(") || !code[before - 1].is(">") || code.partner(before) != pointer.end)
        return std::nullopt;
    std::size_t angle = before;
    while (angle > 0 && !code[angle].is("<"))
        --angle;
    if (!code[angle - 1].text.ends_with("_cast") || !code[before - 2].is("*"))
        return std::nullopt;
    return PointerCast{{angle - 1, pointer.end + 1}, {angle, before}};
}

bool touchesOneObject(const Code& code, Span pointer) {
    const std::string& callee = code[pointer.begin - 2].text;
    const bool firstArgument =
        code[pointer.begin - 1].is("(") && source::isOneOf(code[pointer.end].text, {",", ")"});
    const bool dereferenced = code[pointer.begin - 1].is("*") || code[pointer.end].is("->") ||
                              code.spellingOf({pointer.end, pointer.end + 3}) == "[ 0 ]";
    return dereferenced ||
           (firstArgument && (callee.starts_with("atomic") || callee.starts_with("__ld") ||
                              callee.starts_with("__st")));
}

Reached reachedThroughAliases(const Code& code, Span element, int depth);

/// The widest reach of a name that stands for the element within some tokens.
Reached reachedByAlias(const Code& code, const std::string& name, Span scope, int depth) {
    std::uint64_t widest = 0;
    for (std::size_t at = scope.begin; at < scope.end; ++at) {
        if (!code[at].is(name))
            continue;
        const Reached bytes = depth < kDeepestAlias
                                  ? reachedThroughAliases(code, accessAt(code, at), depth + 1)
                                  : std::nullopt;
        if (!bytes)
            return std::nullopt;
        widest = std::max(widest, *bytes);
    }
    return widest;
}

Reached reachedByReference(const Code& code, std::size_t name, int depth) {
    const Declaration* reference = code[name - 1].is("&") ? code.declarationOf(name) : nullptr;
    return reference == nullptr || reference->name != name
               ? 0
               : reachedByAlias(code, code[name].text, {name + 1, reference->scope.end}, depth);
}

/// A macro may take its argument's address, as in `#define FLOAT4(x) (*(float4*)&(x))`, and so may
/// a function that gets a reference.
Reached reachedAsArgument(const Code& code, Span element, int depth) {
    const std::size_t opening = code.enclosing(element.begin);
    const std::vector<Span> arguments =
        code[opening].is("(") ? code.listAfter(opening) : std::vector<Span>{};
    const auto argument = std::ranges::find_if(arguments, [&](Span each) {
        return each.begin == element.begin && each.end == element.end;
    });
    const source::Token& callee = code[opening - 1];
    if (argument == arguments.end() || !source::isName(callee))
        return 0;
    const auto position = static_cast<std::size_t>(argument - arguments.begin());
    if (const Macro* macro = code.macroNamed(callee.text)) {
        if (position >= macro->parameters.size())
            return std::nullopt;
        return reachedByAlias(code, code[macro->parameters[position].begin].text, macro->body,
                              depth);
    }
    // By its capitals, a macro of an included file. A single one names a template's type.
    const bool capitals = callee.text.size() > 1 &&
                          std::ranges::none_of(callee.text, [](char c) { return c >= 'a'; });
    Reached widest = capitals ? Reached() : 0;
    for (const Function& function : code.functions()) {
        if (!code[function.name].is(callee.text) || position >= function.parameters.size())
            continue;
        const Reached bytes =
            reachedByReference(code, function.parameters[position].end - 1, depth);
        if (!bytes)
            return std::nullopt;
        widest = std::max(widest, bytes);
    }
    return widest;
}

Reached reachedThroughAliases(const Code& code, Span element, int depth) {
    const Span operand = withParentheses(code, element);
    if (code[operand.begin - 1].is("&") && isPrefixAt(code, operand.begin - 1))
        return bytesReachedByPointer(code, {operand.begin - 1, operand.end});
    if (code[operand.begin - 1].is("="))
        return reachedByReference(code, operand.begin - 2, depth);
    // `reinterpret_cast<float4&>(a[i])` and `(float4&)a[i]`
    const std::size_t closing = operand.begin - (code[operand.begin - 1].is("(") ? 2 : 1);
    if (source::isOneOf(code[closing].text, {">", ")"}) && code[closing - 1].is("&"))
        return bytesOfType(code, {closing - 2, closing - 1});
    return reachedAsArgument(code, operand, depth);
}

} // namespace

Reached bytesReachedByElement(const Code& code, Span element) {
    return reachedThroughAliases(code, element, 0);
}

Reached bytesReachedByPointer(const Code& code, Span pointer) {
    pointer = withParentheses(code, pointer);
    const std::optional<PointerCast> cast = castAround(code, pointer);
    if (!touchesOneObject(code, cast ? withParentheses(code, cast->whole) : pointer))
        return std::nullopt;
    return cast ? bytesOfType(code, cast->type) : 0;
}

} // namespace warpscope::advice
