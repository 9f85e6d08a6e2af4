#include "model/source/directive_edits.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cctype>

namespace warpscope {
namespace {

constexpr std::string_view kEditBlanks = " \t\r";
constexpr std::size_t kNowhere = std::string_view::npos;

std::string_view withoutBlanks(std::string_view text) {
    const std::size_t first = std::min(text.find_first_not_of(kEditBlanks), text.size());
    text.remove_prefix(first);
    return text.substr(0, text.find_last_not_of(kEditBlanks) + 1);
}

bool isNameByte(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

std::size_t placeIn(std::string_view text, std::string_view part) {
    return static_cast<std::size_t>(part.data() - text.data());
}

/// `part` is a view into `text`.
std::string withPartReplaced(std::string_view text, std::string_view part, std::string_view with) {
    return std::string(text).replace(placeIn(text, part), part.size(), with);
}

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
    return withoutBlanks(text);
}

/// The lines `//@ name key ...`. An empty key matches any.
std::vector<EditedLine> linesNamed(std::string_view text, std::string_view name,
                                   std::string_view key = {}) {
    std::vector<EditedLine> lines;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find('\n', start), text.size());
        const std::string_view line = withoutBlanks(text.substr(start, end - start));
        auto value =
            line.starts_with("//@") ? afterWord(withoutBlanks(line.substr(3)), name) : std::nullopt;
        if (value && !key.empty())
            value = afterWord(*value, key);
        if (value) {
            lines.push_back({text.substr(start, end + 1 - start),
                             withoutBlanks(value->substr(0, value->find(" //")))});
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
    return fmt::format("{}{}//@ {}\n", text, open ? "\n" : "", line);
}

/// The parts between commas that no bracket encloses.
std::vector<std::string_view> commaParts(std::string_view list) {
    std::vector<std::string_view> parts;
    std::size_t start = 0;
    int depth = 0;
    for (std::size_t at = 0; at <= list.size(); ++at) {
        const char c = at < list.size() ? list[at] : ',';
        depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
        if (c == ',' && (depth == 0 || at == list.size())) {
            parts.push_back(withoutBlanks(list.substr(start, at - start)));
            start = at + 1;
        }
    }
    return parts;
}

std::string sidesOf(const Dim3& size, std::string_view comma) {
    std::vector<std::uint64_t> sides{size.x, size.y, size.z};
    while (sides.size() > 1 && sides.back() == 1)
        sides.pop_back();
    return fmt::format("{}", fmt::join(sides, comma));
}

std::string withShape(std::string_view text, std::string_view name, const Dim3& size) {
    if (linesNamed(text, "launch").empty())
        return withDirective(text, name, sidesOf(size, ","));
    const std::string sides = sidesOf(size, ", ");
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

std::size_t wordAt(std::string_view text, std::string_view word) {
    for (std::size_t at = text.find(word); at != kNowhere; at = text.find(word, at + 1)) {
        const std::size_t end = at + word.size();
        if ((at == 0 || !isNameByte(text[at - 1])) &&
            (end == text.size() || !isNameByte(text[end])))
            return at;
    }
    return kNowhere;
}

/// Room for what the snippet reaches now, and for a slider to move.
std::string roomyExtents(const ArrayInfo& array, Space space) {
    std::uint64_t reached = array.bytes / std::max(array.elementBytes, 1);
    std::string inner;
    for (std::size_t level = 1; level < array.extents.size(); ++level) {
        const std::uint64_t extent = std::max<std::uint64_t>(array.extents[level], 1);
        reached = (reached + extent - 1) / extent;
        inner += fmt::format("[{}]", array.extents[level]);
    }
    const bool roomy = space != Space::Local && inner.empty();
    const std::uint64_t least = roomy ? kWarpLanes * kWarpLanes : kWarpLanes;
    return fmt::format("[{}]{}", std::max(least, std::bit_ceil(reached)), inner);
}

/// `tail` is what followed the name in the old declaration: extents and an initialiser.
std::string declarationOf(const ArrayInfo& array, Space space, std::string_view type,
                          std::string tail) {
    const bool sized = tail.starts_with('[') && !tail.starts_with("[]");
    if (space == Space::Global && array.extents.size() < 2 && tail.find('{') == kNowhere)
        return fmt::format("{}* {};", type, array.name);
    if (!sized && tail.find('{') == kNowhere)
        tail = roomyExtents(array, space);
    constexpr std::array kQualifiers{"__device__ ", "", "__shared__ ", "__constant__ "};
    return fmt::format("{}{} {}{};", kQualifiers[static_cast<int>(space)], type, array.name, tail);
}

/// The statement around an offset, without its semicolon.
std::string_view statementAround(std::string_view text, std::size_t offset) {
    std::size_t start = offset == 0 ? 0 : text.find_last_of(";\n", offset - 1) + 1;
    if (const std::size_t comment = text.rfind("*/", offset); comment != kNowhere)
        start = std::max(start, comment + 2);
    const std::size_t directive = std::min(text.find("\n//@", offset), text.size());
    const std::size_t end = std::min(text.find(';', offset), directive);
    return withoutBlanks(text.substr(start, end - std::min(start, end)));
}

/// What is left of `float a[4], b[4]` without one of its declarators.
std::string withoutDeclarator(std::vector<std::string_view> declarators, std::size_t dropped) {
    std::string type;
    if (dropped == 0) {
        const std::string_view head =
            withoutBlanks(declarators[0].substr(0, declarators[0].find_first_of("[=")));
        const std::string_view named = head.substr(0, head.find_last_of(" \t*") + 1);
        type = std::string(withoutBlanks(named.substr(0, named.find('*')))) + " ";
    }
    declarators.erase(declarators.begin() + static_cast<std::ptrdiff_t>(dropped));
    return fmt::format("{}{}; ", type, fmt::join(declarators, ", "));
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
    if (kEditBlanks.find(text[at - 1]) == kNowhere)
        value.insert(0, " ");
    return withoutLines(text, lines).replace(at, old.size(), value);
}

std::string withDirective(std::string_view text, std::string_view name, std::string_view value) {
    return withKeyedDirective(text, name, {}, std::string(value));
}

std::string withoutDirective(std::string_view text, std::string_view name) {
    return withoutLines(text, linesNamed(text, name));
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

std::string withArrayDeclaration(std::string_view text, const ArrayInfo& array, Space space,
                                 std::string_view elementType) {
    if (!array.assumed && array.declaration.line > 0) {
        const std::string_view statement =
            statementAround(text, offsetOf(text, array.declaration.line, array.declaration.column));
        const std::vector<std::string_view> declarators = commaParts(statement);
        for (std::size_t index = 0; index < declarators.size(); ++index) {
            const std::size_t name = wordAt(declarators[index], array.name);
            if (name == kNowhere)
                continue;
            const std::string tail(
                withoutBlanks(declarators[index].substr(name + array.name.size())));
            const std::string others =
                declarators.size() > 1 ? withoutDeclarator(declarators, index) : "";
            const std::size_t start = placeIn(text, statement);
            const std::size_t next = text.find_first_not_of(kEditBlanks, start + statement.size());
            const std::size_t end =
                next != kNowhere && text[next] == ';' ? next + 1 : start + statement.size();
            return withPartReplaced(text, text.substr(start, end - start),
                                    others + declarationOf(array, space, elementType, tail));
        }
    }
    return fmt::format("{}\n{}", declarationOf(array, space, elementType, {}), text);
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
