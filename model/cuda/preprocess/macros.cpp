// A macro's replacement is pushed onto a stack of inputs and read again, and the macro stays
// disabled until its replacement has been read. That gives the standard's rescanning rule.

#include "model/cuda/preprocess/macros.h"

#include "model/base/wording.h"
#include "model/cuda/preprocess/source_unit.h"
#include "model/tokens/limits.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

namespace warpscope::source {

class Macros::Reader {
public:
    explicit Reader(std::span<const Token> input) : base(input) {}
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader() {
        for (const Replacement& replacement : stack)
            replacement.macro->expanding = false;
    }

    /// Null at the end.
    const Token* peek() {
        for (; !stack.empty(); stack.pop_back()) {
            if (stack.back().at < stack.back().tokens.size())
                return &stack.back().tokens[stack.back().at];
            stack.back().macro->expanding = false;
        }
        return base.empty() || base[0].kind == TokenKind::End ? nullptr : base.data();
    }

    /// Follows a peek that found a token.
    Token take() {
        if (!stack.empty())
            return std::move(stack.back().tokens[stack.back().at++]);
        const Token& token = base[0];
        base = base.subspan(1);
        return token;
    }

    void push(Macro& macro, Tokens tokens) {
        macro.expanding = true;
        stack.push_back({&macro, std::move(tokens)});
    }

private:
    struct Replacement {
        Macro* macro;
        Tokens tokens;
        std::size_t at = 0;
    };

    std::span<const Token> base;
    std::vector<Replacement> stack;
};

struct Macros::Use {
    Macro& macro;
    Token name; ///< Its range grows to cover the arguments.
    std::vector<Tokens> arguments;
    std::unordered_map<std::size_t, Tokens> expandedArguments;

    std::optional<std::size_t> parameterAt(std::size_t at) const {
        if (at >= macro.body.size())
            return std::nullopt;
        const auto found = std::ranges::find(macro.parameters, macro.body[at].text);
        if (found == macro.parameters.end())
            return std::nullopt;
        return found - macro.parameters.begin();
    }

    Token placed(Token token) const {
        token.range = name.range;
        token.file = name.file;
        token.startsLine = false;
        token.fromMacro = true;
        return token;
    }
};

void Macros::define(std::span<const Token> line) {
    if (!line[0].isIdentifier())
        throw unit.errorAt(line[0], "A macro's name must be an identifier.");
    Macro macro;
    macro.used = wasUsed(line[0].text);
    macro.takesArguments = line.size() > 1 && line[1].is("(") && !line[1].spaceBefore;
    const std::span<const Token> body =
        line.subspan(macro.takesArguments ? readParameters(macro, line) : 1);
    macro.body.assign(body.begin(), body.end());
    table[line[0].text] = std::move(macro);
}

void Macros::define(const std::string& name, std::string_view body) {
    const Tokens line = tokenize(name + " " + std::string(body), 0, 0);
    if (line.size() > 1)
        define(std::span(line).first(line.size() - 1));
}

bool Macros::wasUsed(const std::string& name) const {
    const auto found = table.find(name);
    return found != table.end() && found->second.used;
}

/// Returns where the body starts.
std::size_t Macros::readParameters(Macro& macro, std::span<const Token> line) const {
    constexpr std::size_t kMaxParameters = 256;
    for (std::size_t at = 2; at < line.size() && macro.parameters.size() < kMaxParameters; ++at) {
        const Token& token = line[at];
        if (token.is(")"))
            return at + 1;
        if (token.is("...")) {
            macro.variadic = true;
            if (!line[at - 1].isIdentifier())
                macro.parameters.emplace_back("__VA_ARGS__");
        } else if (token.isIdentifier()) {
            macro.parameters.push_back(token.text);
        } else if (!token.is(",")) {
            break;
        }
    }
    throw unit.errorAt(line[0], "A macro's parameters are names between commas, closed by ')'.");
}

void Macros::charge(std::size_t tokens, const Token& at) {
    producedTokens += tokens;
    if (producedTokens > kMaxMacroTokens)
        throw unit.errorAt(at,
                           fmt::format("Macros expand to more than the limit of {} tokens.",
                                       formatCount(kMaxMacroTokens)),
                           InputError::Kind::Limit);
    unit.control.throwIfCancelled();
}

void Macros::expand(std::span<const Token> input, Tokens& output) {
    const DepthGuard guard(depth);
    if (depth > kMaxMacroDepth && !input.empty())
        throw unit.errorAt(input[0],
                           fmt::format("Macros nest deeper than the limit of {}.", kMaxMacroDepth),
                           InputError::Kind::Limit);
    Reader reader(input);
    while (reader.peek() != nullptr) {
        Token token = reader.take();
        const auto found =
            token.isIdentifier() && token.expandable ? table.find(token.text) : table.end();
        if (found != table.end() && found->second.expanding)
            token.expandable = false;
        if (token.is("__LINE__")) {
            token.kind = TokenKind::Number;
            token.text = std::to_string(token.range.line);
        }
        if (found == table.end() || !token.expandable ||
            (found->second.takesArguments &&
             (reader.peek() == nullptr || !reader.peek()->is("(")))) {
            output.push_back(std::move(token));
            continue;
        }
        Use use{found->second, std::move(token)};
        use.macro.used = true;
        if (use.macro.takesArguments)
            readArguments(reader, use);
        reader.push(use.macro, substitute(use));
    }
}

void Macros::readArguments(Reader& reader, Use& use) {
    const std::size_t wanted = use.macro.parameters.size();
    reader.take();
    use.arguments.emplace_back();
    for (int nesting = 0;;) {
        if (reader.peek() == nullptr)
            throw unit.errorAt(use.name,
                               fmt::format("The arguments of the macro {} lack their ')'.",
                                           inQuotes(use.name.text)));
        Token token = reader.take();
        nesting += token.is("(") ? 1 : token.is(")") ? -1 : 0;
        if (nesting < 0) {
            use.name.range = spanning(use.name.range, token.range);
            break;
        }
        charge(1, use.name);
        if (nesting == 0 && token.is(",") &&
            !(use.macro.variadic && use.arguments.size() == wanted))
            use.arguments.emplace_back();
        else
            use.arguments.back().push_back(std::move(token));
    }
    if (wanted == 0 && use.arguments.size() == 1 && use.arguments[0].empty())
        use.arguments.clear();
    if (use.macro.variadic && use.arguments.size() + 1 == wanted)
        use.arguments.emplace_back();
    if (use.arguments.size() != wanted)
        throw unit.errorAt(use.name,
                           fmt::format("The macro {} takes {}, but is given {}.",
                                       inQuotes(use.name.text), counted(wanted, "argument"),
                                       use.arguments.size()));
}

/// What the body's token at `at` stands for. Moves `at` on to the operand of a #.
Tokens Macros::replacementOf(Use& use, std::size_t& at, bool raw) {
    const Token& token = use.macro.body[at];
    if (const auto operand = token.is("#") ? use.parameterAt(at + 1) : std::nullopt) {
        ++at;
        Token string = use.placed(token);
        string.kind = TokenKind::String;
        string.text = "\"";
        for (const char c : spell(use.arguments[*operand]).substr(0, kMaxTokenBytes))
            string.text.append(c == '"' || c == '\\' ? 1 : 0, '\\').push_back(c);
        string.text += '"';
        return {string};
    }
    const std::optional<std::size_t> parameter = use.parameterAt(at);
    if (!parameter)
        return {use.placed(token)};
    if (!raw && !use.expandedArguments.contains(*parameter))
        expand(use.arguments[*parameter], use.expandedArguments[*parameter]);
    Tokens tokens = raw ? use.arguments[*parameter] : use.expandedArguments[*parameter];
    if (!tokens.empty())
        tokens[0].spaceBefore = token.spaceBefore;
    return tokens;
}

void Macros::paste(Token& left, const Token& right, const Use& use) const {
    if (left.text.size() + right.text.size() > kMaxTokenBytes)
        throw unit.errorAt(use.name,
                           fmt::format("## builds a token longer than the limit of {}.",
                                       formatBytes(kMaxTokenBytes)),
                           InputError::Kind::Limit);
    Tokens joined = tokenize(left.text + right.text);
    if (joined.size() != 2)
        throw unit.errorAt(use.name, fmt::format("## cannot join {} and {} into one token.",
                                                 inQuotes(left.text), inQuotes(right.text)));
    joined[0].spaceBefore = left.spaceBefore;
    left = use.placed(joined[0]);
}

Tokens Macros::substitute(Use& use) {
    const Tokens& body = use.macro.body;
    Tokens result;
    bool leftIsEmpty = true;
    for (std::size_t at = 0; at < body.size(); ++at) {
        const bool pasting = body[at].is("##") && at + 1 < body.size();
        at += pasting ? 1 : 0;
        const bool raw = pasting || (at + 1 < body.size() && body[at + 1].is("##"));
        const bool variadic = use.macro.variadic && body[at].is(use.macro.parameters.back());
        const Tokens part = replacementOf(use, at, raw);
        std::size_t weight = 0; // A long token counts as many.
        for (const Token& token : part)
            weight += 1 + token.text.size() / sizeof(Token);
        charge(std::max<std::size_t>(weight, 1), use.name);
        auto first = part.begin();
        if (pasting && !leftIsEmpty && !result.empty()) {
            if (variadic && result.back().is(",")) { // GNU's , ## __VA_ARGS__
                if (part.empty())
                    result.pop_back();
            } else if (!part.empty()) {
                paste(result.back(), *first++, use);
            }
        }
        result.insert(result.end(), first, part.end());
        leftIsEmpty = part.empty() && (leftIsEmpty || !pasting);
    }
    if (!result.empty())
        result[0].spaceBefore = use.name.spaceBefore;
    return result;
}

} // namespace warpscope::source
