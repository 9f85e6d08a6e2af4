#include "model/tokens/token_patterns.h"

#include "model/tokens/words.h"

namespace warpscope::source {

bool isName(const Token& token) {
    return token.isIdentifier() && !isKeyword(token.text);
}

bool isTypeKeyword(const Token& token) {
    return token.isIdentifier() &&
           isOneOf(token.text, {"void", "bool", "char", "short", "int", "long", "signed",
                                "unsigned", "float", "double", "auto"});
}

bool opensBracket(const Token& token) {
    return token.is("(") || token.is("[") || token.is("{");
}

bool closesBracket(const Token& token) {
    return token.is(")") || token.is("]") || token.is("}");
}

const Token* skipGroup(const Token* token) {
    const Token* last = opensBracket(*token) ? closingBracket(token) : token;
    return last->kind == TokenKind::End ? last : last + 1;
}

const Token* skipAttribute(const Token* token) {
    if (token->is("[") && token[1].is("["))
        return skipGroup(token);
    const bool attribute =
        token->isIdentifier() &&
        isOneOf(token->text, {"__align__", "alignas", "__attribute__", "__launch_bounds__",
                              "__declspec", "__cluster_dims__", "__maxnreg__"});
    return attribute && token[1].is("(") ? skipGroup(token + 1) : token;
}

const Token* skipAngles(const Token* opening) {
    const Token* token = opening;
    for (int depth = 0; token->kind != TokenKind::End && !token->is(";");) {
        if (token->is("<"))
            ++depth;
        else if (isOneOf(token->text, {">", ">>", ">>>"}))
            depth -= static_cast<int>(token->text.size());
        token = skipGroup(token);
        if (depth <= 0)
            break;
    }
    return token;
}

const Token* findOutsideBrackets(const Token* from, std::initializer_list<std::string_view> stops) {
    while (from->kind != TokenKind::End && !isOneOf(from->text, stops) && !closesBracket(*from))
        from = skipGroup(from);
    return from;
}

std::vector<TokenSpan> listIn(const Token* opening) {
    std::vector<TokenSpan> parts;
    for (const Token* at = opening; at == opening || at->is(",");) {
        const Token* first = at + 1;
        at = findOutsideBrackets(first, {","});
        if (at != first)
            parts.emplace_back(first, at);
    }
    return parts;
}

bool isDeclaredAt(const Tokens& tokens, std::size_t at) {
    if (at == 0 || !isOneOf(tokens[at + 1].text, {"=", ",", ")", ";", ">", "[", "{"}))
        return false;
    const Token& before = tokens[at - 1];
    const bool inDirective = at > 1 && tokens[at - 2].is("#");
    if (isTypeKeyword(before) ||
        isOneOf(before.text, {"const", "typename", "class", "__restrict__"}) ||
        (isName(before) && !inDirective && !tokens[at].startsLine &&
         !(at > 2 && tokens[at - 3].is("#"))))
        return true;
    if (before.is("*") || before.is("&"))
        return at > 1 && (isTypeKeyword(tokens[at - 2]) || tokens[at - 2].is("const"));
    return before.is(",") && tokens[at + 1].is("="); // int rows = 4, columns = 8;
}

} // namespace warpscope::source
