#include "model/scenario/text_edits.h"

#include "model/tokens/words.h"

namespace warpscope {

std::size_t placeIn(std::string_view text, std::string_view part) {
    return static_cast<std::size_t>(part.data() - text.data());
}

std::vector<std::string_view> commaParts(std::string_view list) {
    std::vector<std::string_view> parts;
    std::size_t start = 0;
    int depth = 0;
    for (std::size_t at = 0; at <= list.size(); ++at) {
        const char c = at < list.size() ? list[at] : ',';
        depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
        if (c == ',' && (depth == 0 || at == list.size())) {
            parts.push_back(source::trimmed(list.substr(start, at - start)));
            start = at + 1;
        }
    }
    return parts;
}

} // namespace warpscope
