#include "model/launch/portable_attributes.h"

#include "model/tokens/words.h"

#include <algorithm>
#include <map>

namespace warpscope::source {
namespace {

/// The closing brace of the type whose definition starts at this keyword, or null.
const Token* endOfDefinition(const Token* keyword) {
    if (!isOneOf(keyword->text, {"struct", "class", "union", "enum"}))
        return nullptr;
    const Token* at = keyword + 1;
    while (skipAttribute(at) != at)
        at = skipAttribute(at);
    if (isName(*at))
        at = at[1].is("<") ? skipAngles(at + 1) : at + 1;
    if (at->is(":") || at->is("final"))
        at = findOutsideBrackets(at, {"{", ";"});
    return at->is("{") && closingBracket(at)->is("}") ? closingBracket(at) : nullptr;
}

const Token* afterGnuAttributes(const Token* at) {
    while (isOneOf(at->text, {"__attribute__", "__align__"}) && skipAttribute(at) != at)
        at = skipAttribute(at);
    return at;
}

void appendAt(const Token& place, std::string_view text, Tokens& result) {
    Token& added = result.emplace_back(place);
    added.text = text;
    added.fromMacro = true;
}

/// [[gnu::packed, gnu::aligned(8)]]
void appendAsGnuAttribute(const Token* opening, Tokens& result) {
    appendAt(*opening, "__attribute__((", result);
    for (const Token* at = opening + 2; at < closingBracket(opening + 1); ++at) {
        if (at->is("gnu") && at[1].is("::"))
            ++at;
        else
            appendAt(*opening, at->text, result);
    }
    appendAt(*opening, "))", result);
}

} // namespace

Tokens withPortableAttributes(TokenSpan declaration) {
    Tokens result;
    std::map<const Token*, const Token*> moved; ///< From the first token to after the last.
    const Token* end = declaration.data() + declaration.size();
    for (const Token* at = declaration.data(); at < end;) {
        if (const auto found = moved.find(at); found != moved.end()) {
            at = found->second;
        } else if (at->is("[") && at[1].is("[") && at[2].is("gnu")) {
            appendAsGnuAttribute(at, result);
            at = skipGroup(at);
        } else {
            result.push_back(*at);
            const Token* brace = endOfDefinition(at);
            if (brace != nullptr && afterGnuAttributes(brace + 1) != brace + 1) {
                moved[brace + 1] = afterGnuAttributes(brace + 1);
                for (const Token& token : std::span(brace + 1, moved[brace + 1]))
                    appendAt(*at, token.text, result);
            }
            ++at;
        }
    }
    return result;
}

} // namespace warpscope::source
