#include "model/explain/place_text.h"

#include "model/base/paths.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope {

std::string lineText(const SourcePlace& place) {
    if (place.range.line <= 0)
        return {};
    return fmt::format("{}{}{}", withoutFolders(place.file), place.file.empty() ? "" : ":",
                       place.range.line);
}

std::string linePhrase(const SourcePlace& place) {
    return (place.file.empty() && place.range.line > 0 ? "line " : "") + lineText(place);
}

std::string mainCallText(const Site& site) {
    if (site.trail.size() < 2)
        return {};
    const auto inInput = std::find_if(site.trail.begin() + 1, site.trail.end() - 1,
                                      [](const SourcePlace& call) { return call.file.empty(); });
    return lineText(*inInput);
}

std::string callsText(const Site& site) {
    std::string text;
    for (std::size_t i = 1; i < site.trail.size(); ++i) {
        const char* link = i == 1                      ? "Called from"
                           : i + 1 < site.trail.size() ? ", from"
                                                       : ", and that from";
        text += fmt::format("{} {}", link, linePhrase(site.trail[i]));
    }
    return text.empty() ? text : text + ".";
}

} // namespace warpscope
