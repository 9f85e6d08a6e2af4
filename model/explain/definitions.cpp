#include "model/explain/definitions.h"

#include "model/tokens/token_patterns.h"

#include <map>
#include <set>

namespace warpscope {

std::vector<Definition> definitionsBehind(const source::Tokens& tokens, int firstLine,
                                          int lastLine) {
    std::multimap<std::string_view, source::TokenSpan> values;
    std::vector<std::string_view> pending;
    for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
        const source::Token& token = tokens[at];
        if (!source::isName(token))
            continue;
        if (token.range.line >= firstLine && token.range.line <= lastLine)
            pending.push_back(token.text);
        const bool member = at > 0 && (tokens[at - 1].is(".") || tokens[at - 1].is("->"));
        if (!member && tokens[at + 1].is("="))
            values.emplace(token.text,
                           source::TokenSpan(&tokens[at + 2], source::findOutsideBrackets(
                                                                  &tokens[at + 2], {";", ","})));
    }
    std::vector<Definition> definitions;
    std::set<std::string_view> seen;
    while (!pending.empty()) {
        const std::string_view name = pending.back();
        pending.pop_back();
        if (!seen.insert(name).second)
            continue;
        for (auto [each, end] = values.equal_range(name); each != end; ++each) {
            const source::TokenSpan value = each->second;
            if (value.empty())
                continue;
            definitions.push_back(
                {std::string(name), source::spanning(value.front().range, value.back().range)});
            for (const source::Token& token : value)
                pending.push_back(token.text);
        }
    }
    return definitions;
}

} // namespace warpscope
