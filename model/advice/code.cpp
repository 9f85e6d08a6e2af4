#include "model/advice/code.h"

#include "model/tokens/token_patterns.h"
#include "model/tokens/words.h"

#include <algorithm>
#include <map>

namespace warpscope::advice {
namespace {

bool isAmong(const source::Token& token, std::initializer_list<std::string_view> words) {
    return source::isOneOf(token.text, words);
}

bool startsStatement(const source::Token& token) {
    return isAmong(token, {"if", "else", "for", "while", "do", "switch", "case", "return", "goto",
                           "sizeof", "typedef", "using", "namespace", "asm", "delete"});
}

bool qualifiesPointer(const source::Token& token) {
    return isAmong(token, {"*", "&", "const", "volatile", "__restrict__", "__restrict"});
}

} // namespace

Code::Code(std::string text)
    : text_(std::move(text)), tokens_(source::tokenize(text_)), lineStarts_{0} {
    for (std::size_t at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1))
        lineStarts_.push_back(at + 1);
    pairBrackets();
    findFunctions();
    findMacros();
    findRecords();
    findDeclarations();
}

void Code::pairBrackets() {
    partners_.assign(tokens_.size(), size());
    enclosing_.assign(tokens_.size(), size());
    inDirective_.assign(tokens_.size(), false);
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < size(); ++at) {
        inDirective_[at] = tokens_[at].startsLine ? tokens_[at].is("#") : inDirective(at - 1);
        if (closesBracket(tokens_[at]) && !open.empty()) {
            partners_[at] = open.back();
            partners_[open.back()] = at;
            open.pop_back();
        }
        enclosing_[at] = open.empty() ? size() : open.back();
        if (opensBracket(tokens_[at]))
            open.push_back(at);
    }
}

void Code::findFunctions() {
    const Code& code = *this;
    for (std::size_t name = 0; name < size(); ++name) {
        if (!code[name].isIdentifier() || !code[name + 1].is("(") || inDirective(name) ||
            source::isKeyword(code[name].text))
            continue;
        std::size_t body = partner(name + 1) + 1;
        while (isAmong(code[body], {"const", "noexcept"}))
            ++body;
        if (!code[body].is("{"))
            continue;
        std::size_t start = name;
        while (start > 0 && !isAmong(code[start - 1], {";", "{", "}"}) && !inDirective(start - 1))
            --start;
        functions_.push_back({name,
                              {start, partner(body) + 1},
                              listAfter(name + 1),
                              mentions({start, name}, "__global__")});
        name = partner(body);
    }
}

void Code::findMacros() {
    const Code& code = *this;
    for (std::size_t name = 2; name < size(); ++name) {
        if (!code[name - 1].is("define") || !code[name - 2].is("#") || !inDirective(name))
            continue;
        Macro macro{name, {}, {name + 1, name + 1}};
        if (code[name + 1].is("(") && !code[name + 1].spaceBefore && inDirective(name + 1)) {
            macro.parameters = listAfter(name + 1);
            macro.body.end = macro.body.begin = std::min(partner(name + 1) + 1, size());
        }
        while (macro.body.end < size() && !code[macro.body.end].startsLine)
            ++macro.body.end;
        macroNumbers_.emplace(code[name].text, macros_.size());
        macros_.push_back(std::move(macro));
    }
}

void Code::findRecords() {
    const Code& code = *this;
    for (std::size_t keyword = 0; keyword < size(); ++keyword) {
        if (!isAmong(code[keyword], {"struct", "class", "union"}))
            continue;
        std::size_t name = keyword + 1;
        while (isAmong(code[name], {"__align__", "alignas", "__attribute__"}))
            name = partner(name + 1) + 1;
        const std::size_t brace = code[name + 1].is(":") || code[name + 1].is("<")
                                      ? nextOutside(name, {"{", ";"})
                                  : code[name].is("{") ? name
                                                       : name + 1;
        if (!code[brace].is("{") || partner(brace) == size())
            continue;
        const Span braces{brace, partner(brace) + 1};
        if (name != brace)
            records_.push_back({keyword, name, braces});
        if (code[keyword - 1].is("typedef") && code[braces.end].isIdentifier())
            records_.push_back({keyword, braces.end, braces});
    }
}

void Code::findDeclarations() {
    const Code& code = *this;
    for (const Function& function : functions_) {
        for (const Span& parameter : function.parameters)
            readDeclaration(parameter.begin, function.whole, true);
    }
    for (std::size_t at = 0; at < size(); ++at) {
        const bool first = at == 0 || inDirective(at - 1) || isAmong(code[at - 1], {";", "}"}) ||
                           (code[at - 1].is("{") && !code[at - 2].is("=")) ||
                           (code[at - 1].is("(") && code[at - 2].is("for"));
        if (!first || inDirective(at))
            continue;
        std::size_t block = enclosing(at);
        if (code[block].is("("))
            block = enclosing(block);
        const bool withinFunction = functionAround(at) != nullptr || functions_.empty();
        const bool member = std::ranges::any_of(
            records_, [&](const Record& record) { return record.braces.begin == block; });
        readDeclaration(at, {at, withinFunction || member ? partner(block) : size()}, false);
    }
}

/// Where the first declarator of a declaration would start.
std::size_t Code::afterType(std::size_t start) const {
    const Code& code = *this;
    std::size_t at = start;
    while (code[at].isIdentifier() && !startsStatement(code[at])) {
        std::size_t next = at + 1;
        if (isAmong(code[at], {"__align__", "alignas", "__attribute__"}))
            next = partner(next) + 1;
        else if (code[next].is("<"))
            next = nextOutside(next, {">", ">>", ";"}) + 1;
        if (code[next].is("::"))
            ++next;
        else if (isAmong(code[next], {"*", "&"}) || (code[next].is("(") && code[next + 1].is("*")))
            return next;
        if (!code[next].isIdentifier())
            return at;
        at = next;
    }
    return start;
}

std::optional<Declaration> Code::declaratorAt(std::size_t start) const {
    const Code& code = *this;
    Declaration declaration;
    const bool bracketed = code[start].is("(");
    std::size_t name = start + (bracketed ? 1 : 0);
    for (; qualifiesPointer(code[name]); ++name)
        declaration.pointer = declaration.pointer || code[name].is("*");
    declaration.name = name;
    declaration.extents = subscriptsAfter(name + (bracketed ? 1 : 0));
    const std::size_t after =
        declaration.extents.empty() ? name + 1 : declaration.extents.back().end + 1;
    if (!code[name].isIdentifier() ||
        (after < size() && !isAmong(code[after], {"=", ",", ";", ")", "{"})))
        return std::nullopt;
    declaration.declarator = {start, nextOutside(start, {",", ";"})};
    declaration.initialiser = {after + (code[after].is("=") ? 1 : 0), declaration.declarator.end};
    return declaration;
}

void Code::readDeclaration(std::size_t start, Span scope, bool parameter) {
    const Code& code = *this;
    const Span type{start, afterType(start)};
    if (type.empty() || isAmong(code[type.end - 1], {"struct", "class", "union", "enum"}))
        return;
    for (std::size_t at = type.end; const auto found = declaratorAt(at);) {
        Declaration& declaration = declarations_.emplace_back(*found);
        declaration.type = type;
        declaration.scope = {declaration.name, scope.end};
        declaration.parameter = parameter;
        if (parameter || !code[declaration.declarator.end].is(","))
            break;
        at = declaration.declarator.end + 1;
    }
}

const source::Token& Code::operator[](std::size_t token) const {
    return tokens_[std::min(token, size())];
}

std::size_t Code::beginOf(std::size_t token) const {
    const SourceRange& range = (*this)[token].range;
    return lineStarts_[range.line - 1] + range.column - 1;
}

std::size_t Code::endOf(std::size_t token) const {
    const SourceRange& range = (*this)[token].range;
    return lineStarts_[range.endLine - 1] + range.endColumn - 1;
}

std::string Code::textOf(Span span) const {
    return span.empty()
               ? ""
               : text_.substr(beginOf(span.begin), endOf(span.end - 1) - beginOf(span.begin));
}

std::string Code::spellingOf(Span span) const {
    std::string spelling;
    for (std::size_t at = span.begin; at < span.end; ++at)
        spelling += (*this)[at].text + (at + 1 < span.end ? " " : "");
    return spelling;
}

std::string Code::operandOf(Span span) const {
    const Code& code = *this;
    bool simple = true;
    for (std::size_t at = span.begin; at < span.end; ++at) {
        if (opensBracket(code[at]))
            at = partner(at);
        else
            simple = simple && (code[at].kind != source::TokenKind::Punctuator || code[at].is("."));
    }
    // A macro's parameter may stand for any expression.
    return simple && !inDirective(span.begin) ? textOf(span) : "(" + textOf(span) + ")";
}

bool Code::mentions(Span span, std::string_view word) const {
    for (std::size_t at = span.begin; at < std::min(span.end, size()); ++at) {
        if (tokens_[at].is(word))
            return true;
    }
    return false;
}

bool Code::mentionsAnyOf(Span span, std::initializer_list<std::string_view> words) const {
    return std::ranges::any_of(words, [&](std::string_view word) { return mentions(span, word); });
}

std::string Code::freshName(const std::string& wanted) const {
    std::string name = wanted;
    for (int number = 2; mentions(name); ++number)
        name = wanted + std::to_string(number);
    return name;
}

std::size_t Code::partner(std::size_t bracket) const {
    return partners_[std::min(bracket, size())];
}

std::size_t Code::enclosing(std::size_t token) const {
    return enclosing_[std::min(token, size())];
}

std::vector<Span> Code::listAfter(std::size_t opening) const {
    std::vector<Span> parts;
    for (std::size_t at = opening + 1; at < partner(opening); at = parts.back().end + 1)
        parts.push_back({at, nextOutside(at, {","})});
    return parts;
}

std::vector<Span> Code::subscriptsAfter(std::size_t token) const {
    std::vector<Span> subscripts;
    for (std::size_t at = token + 1; (*this)[at].is("["); at = partner(at) + 1)
        subscripts.push_back({at + 1, partner(at)});
    return subscripts;
}

std::size_t Code::nextOutside(std::size_t token,
                              std::initializer_list<std::string_view> stops) const {
    std::size_t at = token;
    for (; at < size() && !isAmong(tokens_[at], stops) && !closesBracket(tokens_[at]); ++at) {
        if (inDirective(token) && at > token && tokens_[at].startsLine)
            break;
        if (opensBracket(tokens_[at]))
            at = partner(at);
    }
    return std::min(at, size());
}

Span Code::tokensIn(const SourceRange& range) const {
    const auto firstFrom = [this](int line, int column) {
        const auto found = std::partition_point(
            tokens_.begin(), tokens_.end() - 1, [&](const source::Token& token) {
                return std::pair(token.range.line, token.range.column) < std::pair(line, column);
            });
        return static_cast<std::size_t>(found - tokens_.begin());
    };
    const Span exact{firstFrom(range.line, range.column),
                     firstFrom(range.endLine, range.endColumn)};
    return exact.empty() ? Span{firstFrom(range.line, 0), firstFrom(range.line + 1, 0)} : exact;
}

bool Code::inDirective(std::size_t token) const {
    return inDirective_[std::min(token, size())];
}

const Function* Code::functionAround(std::size_t token) const {
    const auto next =
        std::partition_point(functions_.begin(), functions_.end(),
                             [&](const Function& one) { return one.whole.end <= token; });
    return next != functions_.end() && next->whole.contains(token) ? &*next : nullptr;
}

const Macro* Code::macroAround(std::size_t token) const {
    const auto next = std::ranges::partition_point(
        macros_, [&](const Macro& macro) { return macro.body.end <= token; });
    return next != macros_.end() && next->body.contains(token) ? &*next : nullptr;
}

const Macro* Code::macroNamed(std::string_view name) const {
    const auto found = macroNumbers_.find(name);
    return found == macroNumbers_.end() ? nullptr : &macros_[found->second];
}

const Record* Code::recordNamed(std::string_view name) const {
    const auto found = std::ranges::find_if(
        records_, [&](const Record& record) { return tokens_[record.name].is(name); });
    return found == records_.end() ? nullptr : &*found;
}

const Declaration* Code::declarationOf(std::size_t name) const {
    return declarationAt((*this)[name].text, name);
}

const Declaration* Code::declarationAt(std::string_view name, std::size_t place) const {
    const Declaration* nearest = nullptr;
    for (const Declaration& declaration : declarations_) {
        if (declaration.scope.contains(place) && tokens_[declaration.name].is(name) &&
            (nearest == nullptr || declaration.name > nearest->name))
            nearest = &declaration;
    }
    return nearest;
}

bool isMacroParameter(const Code& code, std::size_t token) {
    const Macro* macro = code.macroAround(token);
    return macro != nullptr && std::ranges::any_of(macro->parameters, [&](Span parameter) {
               return code[parameter.begin].is(code[token].text);
           });
}

std::optional<std::uint64_t> bytesOfType(const Code& code, Span type) {
    static const std::map<std::string_view, std::uint64_t> kScalars{
        {"char", 1},     {"uchar", 1},       {"bool", 1},          {"int8_t", 1},    {"uint8_t", 1},
        {"short", 2},    {"ushort", 2},      {"half", 2},          {"__half", 2},    {"int16_t", 2},
        {"uint16_t", 2}, {"nv_bfloat16", 2}, {"__nv_bfloat16", 2}, {"float", 4},     {"int", 4},
        {"uint", 4},     {"unsigned", 4},    {"int32_t", 4},       {"uint32_t", 4},  {"double", 8},
        {"long", 8},     {"ulong", 8},       {"longlong", 8},      {"ulonglong", 8}, {"int64_t", 8},
        {"uint64_t", 8}, {"size_t", 8}};
    std::optional<std::uint64_t> bytes;
    for (std::size_t at = type.begin; at < type.end; ++at) {
        std::string_view word = code[at].text;
        std::uint64_t count = 1;
        if (word.size() > 1 && word.back() >= '1' && word.back() <= '4') {
            count = word.back() - '0';
            word.remove_suffix(1);
        }
        const auto scalar = kScalars.find(word);
        if (scalar != kScalars.end() && !(bytes && word == "int"))
            bytes = scalar->second * count;
    }
    return bytes;
}

} // namespace warpscope::advice
