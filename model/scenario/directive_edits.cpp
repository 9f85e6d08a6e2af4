#include "model/scenario/directive_edits.h"

#include "model/base/ascii.h"
#include "model/paste/cleaning.h"
#include "model/scenario/directives.h"
#include "model/scenario/text_edits.h"
#include "model/tokens/words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace warpscope {
namespace {

/// Views into the text.
struct EditedLine {
    std::string_view whole; ///< With its line end.
    std::string_view value; ///< After the name and key, without a trailing comment.
};

/// What follows a leading word, if the text starts with it.
std::optional<std::string_view> afterWord(std::string_view text, std::string_view word) {
    if (!text.starts_with(word))
        return std::nullopt;
    text.remove_prefix(word.size());
    if (!text.empty() && (isNameByte(text.front()) || text.front() == '-'))
        return std::nullopt;
    return source::trimmed(text);
}

/// The lines `//@ name key ...` that are in force. An empty key matches any.
std::vector<EditedLine> linesNamed(std::string_view text, std::string_view name,
                                   std::string_view key = {}) {
    // Prose in a paste may have a "/*" that opens nothing. Cleaning is slow, so it waits until a
    // line could be inside a comment.
    const std::size_t firstComment = text.find("/*");
    std::optional<std::set<int>> commented;
    const auto isCommentedOut = [&](std::size_t start, int number) {
        if (!commented && firstComment < start)
            commented = source::linesInComments(paste::cleaned(text).text);
        return commented && commented->contains(number);
    };
    std::vector<EditedLine> lines;
    int number = 1;
    for (std::size_t start = 0; start < text.size(); ++number) {
        const std::size_t end = std::min(text.find('\n', start), text.size());
        std::string_view line = source::trimmed(text.substr(start, end - start));
        line.remove_prefix(line.starts_with("# //@") ? 2 : 0);
        auto value = line.starts_with("//@") ? afterWord(source::trimmed(line.substr(3)), name)
                                             : std::nullopt;
        if (value && !key.empty())
            value = afterWord(*value, key);
        if (value && source::isDirectiveLine(line) && !isCommentedOut(start, number)) {
            lines.push_back({text.substr(start, end + 1 - start),
                             source::trimmed(value->substr(0, value->find(" //")))});
        }
        start = end + 1;
    }
    return lines;
}

std::string withoutLines(std::string_view text, const std::vector<EditedLine>& lines) {
    std::string edited(text);
    for (auto line = lines.rbegin(); line != lines.rend(); ++line)
        edited.erase(placeIn(text, line->whole), line->whole.size());
    return edited;
}

std::string withLineAppended(std::string_view text, std::string line) {
    std::replace(line.begin(), line.end(), '\n', ' ');
    const bool open = !text.empty() && text.back() != '\n';
    // A script must still run in Python.
    const bool inScript = paste::cleaned(text).language == paste::CleanText::Language::Python;
    return fmt::format("{}{}{}//@ {}\n", text, open ? "\n" : "", inScript ? "# " : "", line);
}

std::string withShape(std::string_view text, std::string_view name, const Dim3& size) {
    if (linesNamed(text, "launch").empty())
        return withDirective(text, name, source::sidesOf(size, ","));
    const std::string sides = source::sidesOf(size, ", ");
    return withLaunchArguments(text, [&](std::size_t, std::vector<std::string>& arguments) {
        arguments[name == "grid" ? 0 : 1] = size.y * size.z == 1 ? sides : "dim3(" + sides + ")";
    });
}

std::string withParamLine(std::string_view text, std::string_view name, std::string_view value,
                          std::string range) {
    if (const std::vector<EditedLine> lines = linesNamed(text, "param", name); !lines.empty()) {
        const std::string_view old = lines.front().value;
        range = old.substr(std::min(old.rfind(" in "), old.size()));
    }
    return withKeyedDirective(text, "param", name, fmt::format("= {}{}", value, range));
}

} // namespace

std::optional<std::string> directiveValue(std::string_view text, std::string_view name) {
    const std::vector<EditedLine> lines = linesNamed(text, name);
    return lines.empty() ? std::nullopt : std::optional<std::string>(lines.back().value);
}

std::string withKeyedDirective(std::string_view text, std::string_view name, std::string_view key,
                               std::string value) {
    std::vector<EditedLine> lines = linesNamed(text, name, key);
    if (lines.empty())
        return withLineAppended(text,
                                fmt::format("{}{}{} {}", name, key.empty() ? "" : " ", key, value));
    const std::string_view old = lines.front().value;
    const std::size_t at = placeIn(text, old);
    lines.erase(lines.begin());
    std::replace(value.begin(), value.end(), '\n', ' ');
    if (text[at - 1] != ' ' && text[at - 1] != '\t')
        value.insert(0, " ");
    return withoutLines(text, lines).replace(at, old.size(), value);
}

std::string withDirective(std::string_view text, std::string_view name, std::string_view value) {
    return withKeyedDirective(text, name, {}, std::string(value));
}

std::string withoutDirective(std::string_view text, std::string_view name) {
    return withoutLines(text, linesNamed(text, name));
}

std::string withContents(std::string_view text, const ArrayInfo& array, std::string_view formula) {
    for (const EditedLine& line : linesNamed(text, "buffer")) {
        const std::string_view declaration =
            source::trimmed(line.value.substr(0, line.value.find('=')));
        const std::string_view typeAndName =
            source::trimmed(declaration.substr(0, declaration.find('[')));
        if (typeAndName.substr(typeAndName.find_last_of(" \t*") + 1) == array.name)
            return std::string(text).replace(placeIn(text, line.value), line.value.size(),
                                             fmt::format("{} = {}", declaration, formula));
    }
    const std::uint64_t count = std::max<std::uint64_t>(array.bytes / array.elementBytes, 1);
    return withLineAppended(
        text, fmt::format("buffer {} {}[{}] = {}", array.elementType, array.name, count, formula));
}

std::string withGrid(std::string_view text, const Dim3& grid) {
    return withShape(text, "grid", grid);
}

std::string withBlock(std::string_view text, const Dim3& block) {
    return withShape(text, "block", block);
}

std::string withLaunchArguments(
    std::string_view text,
    const std::function<void(std::size_t launch, std::vector<std::string>& arguments)>& edit) {
    std::string edited;
    std::size_t copied = 0;
    std::size_t launch = 0;
    for (const EditedLine& line : linesNamed(text, "launch")) {
        const std::size_t open = line.value.find("<<<");
        const std::size_t close = line.value.rfind(">>>");
        if (open == kNowhere || close == kNowhere || close < open)
            continue;
        const std::string_view list = line.value.substr(open + 3, close - open - 3);
        const std::vector<std::string_view> parts = commaParts(list);
        if (parts.size() < 2)
            continue;
        std::vector<std::string> arguments(parts.begin(), parts.end());
        edit(launch++, arguments);
        if (std::equal(parts.begin(), parts.end(), arguments.begin(), arguments.end()))
            continue;
        edited += text.substr(copied, placeIn(text, list) - copied);
        edited += fmt::format("{}", fmt::join(arguments, ", "));
        copied = placeIn(text, list) + list.size();
    }
    return edited += text.substr(copied);
}

std::string withCacheOp(std::string_view text, std::string_view array, CacheOp cacheOp) {
    if (cacheOp == CacheOp::Default)
        return withoutLines(text, linesNamed(text, "cache", array));
    return withKeyedDirective(text, "cache", array, nameOf(cacheOp));
}

std::string withParameter(std::string_view text, const Parameter& parameter, std::int64_t value) {
    return withParamLine(
        text, parameter.name, std::to_string(value),
        fmt::format(" in {}..{}", std::min(parameter.low, value), std::max(parameter.high, value)));
}

std::string withDefine(std::string_view text, std::string_view name, std::string_view value) {
    return withParamLine(text, name, value, {});
}

std::string withOverrides(std::string_view text, const Overrides& overrides) {
    std::string edited(text);
    for (const auto& [name, value] : listSettings(overrides.settings))
        edited = withDirective(edited, name, value);
    if (overrides.kernel)
        edited = withDirective(edited, "kernel", *overrides.kernel);
    if (overrides.grid)
        edited = withGrid(edited, *overrides.grid);
    if (overrides.block)
        edited = withBlock(edited, *overrides.block);
    if (overrides.cluster)
        edited = withDirective(edited, "cluster", source::sidesOf(*overrides.cluster, ", "));
    if (overrides.sharedBytes)
        edited = withDirective(edited, "shared", std::to_string(*overrides.sharedBytes));
    if (overrides.standard)
        edited = withDirective(edited, "std", fmt::format("c++{:02}", *overrides.standard));
    for (const std::string& header : overrides.forcedIncludes)
        if (linesNamed(edited, "include", header).empty())
            edited = withLineAppended(edited, fmt::format("include {}", header));
    for (const auto& [name, value] : overrides.defines)
        edited = withDefine(edited, name, value);
    return edited;
}

std::size_t offsetOf(std::string_view text, int line, int column) {
    std::size_t start = 0;
    for (; line > 1 && start < text.size(); --line)
        start = std::min(text.find('\n', start), text.size() - 1) + 1;
    return std::min(start + std::max(column, 1) - 1, text.size());
}

} // namespace warpscope
