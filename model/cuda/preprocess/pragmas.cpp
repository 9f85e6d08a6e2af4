#include "model/cuda/preprocess/pragmas.h"

#include "model/cuda/preprocess/macros.h"
#include "model/tokens/integer_expression.h"
#include "model/tokens/token_patterns.h"

#include <algorithm>
#include <bit>

namespace warpscope::source {
namespace {

/// The state of `#pragma pack`, which limits the alignment of the members of later structs.
class PackStack {
public:
    explicit PackStack(const SourceUnit& unit) : unit(unit) {}

    std::uint8_t bytes() const { return current; }

    // pack: 'pack' '(' ('push' | 'pop' | 'show')? (','? label)? (','? bytes)? ')'
    void obey(const Token& pragma) {
        const Tokens written = tokenize(pragma.text);
        Tokens words;
        unit.macros->expand(std::span(written).first(written.size() - 1), words);
        words.push_back(written.back());
        if (words.size() < 4 || !words[1].is("("))
            refuse(pragma);
        const std::vector<TokenSpan> arguments = listIn(&words[1]);
        std::string action;
        std::string label;
        std::optional<std::uint8_t> given;
        for (const TokenSpan argument : arguments) {
            if (!argument[0].isIdentifier())
                given = bytesIn(argument, pragma);
            else
                (action.empty() ? action : label) = argument[0].text;
        }
        if (action == "push")
            saved.push_back({label, current});
        else if (action == "pop")
            pop(label);
        else if (!action.empty() && action != "show")
            refuse(pragma);
        current = arguments.empty() ? 0 : given.value_or(current);
    }

private:
    struct Saved {
        std::string label;
        std::uint8_t bytes = 0;
    };

    [[noreturn]] void refuse(const Token& pragma) const {
        throw unit.errorAt(pragma, "#pragma pack takes 1, 2, 4, 8 or 16 in parentheses, or push "
                                   "or pop before it.");
    }

    std::uint8_t bytesIn(TokenSpan argument, const Token& pragma) const {
        constexpr std::int64_t kLoosestPacking = 16;
        const std::int64_t value = evaluateInteger(argument).value_or(-1);
        if (value < 0 || value > kLoosestPacking ||
            std::popcount(static_cast<std::uint64_t>(value)) > 1)
            refuse(pragma);
        return static_cast<std::uint8_t>(value);
    }

    void pop(const std::string& label) {
        if (!label.empty() && std::ranges::count(saved, label, &Saved::label) != 0)
            while (saved.back().label != label)
                saved.pop_back();
        if (saved.empty())
            return;
        current = saved.back().bytes;
        saved.pop_back();
    }

    const SourceUnit& unit;
    std::vector<Saved> saved;
    std::uint8_t current = 0;
};

} // namespace

void obeyPragmas(SourceUnit& unit) {
    Tokens written = std::move(unit.tokens);
    unit.tokens.clear();
    unit.tokens.reserve(written.size() + 1);
    PackStack packing(unit);
    for (std::size_t at = 0; at < written.size(); ++at) {
        Token token = std::move(written[at]);
        if (token.is("_Pragma") && at + 3 < written.size() &&
            written[at + 2].kind == TokenKind::String) {
            token = std::move(written[at + 2]);
            token.kind = TokenKind::Pragma;
            token.text = token.text.substr(1, token.text.size() - 2);
            at += 3;
        }
        token.packBytes = packing.bytes();
        if (token.kind != TokenKind::Pragma || token.text.starts_with("unroll"))
            unit.tokens.push_back(std::move(token));
        else if (tokenize(token.text)[0].is("pack"))
            packing.obey(token);
    }
}

} // namespace warpscope::source
