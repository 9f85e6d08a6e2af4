#include "model/base/characters.h"

#include <algorithm>
#include <array>

namespace warpscope {
namespace {

constexpr std::array<Lookalike, 25> kLookalikes{{
    {"\u00A0", " "},  {"\u2002", " "},  {"\u2003", " "}, {"\u2007", " "}, {"\u2009", " "},
    {"\u202F", " "},  {"\u3000", " "},  {"\u00AD", ""},  {"\u200B", ""},  {"\u2060", ""},
    {"\uFEFF", ""},   {"\u2010", "-"},  {"\u2011", "-"}, {"\u2012", "-"}, {"\u2013", "-"},
    {"\u2014", "--"}, {"\u2212", "-"},  {"\u2018", "'"}, {"\u2019", "'"}, {"\u201C", "\""},
    {"\u201D", "\""}, {"\u201E", "\""}, {"\u2217", "*"}, {"\u00D7", "*"}, {"\u2026", "..."},
}};

bool continuesCharacter(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

} // namespace

std::string withUnixLineEnds(std::string_view text) {
    std::string result;
    result.reserve(text.size());
    for (std::size_t end = 0; (end = text.find('\r')) != std::string_view::npos;) {
        result.append(text.substr(0, end));
        text.remove_prefix(end + 1);
        if (!text.starts_with('\n'))
            result += '\n';
    }
    result.append(text);
    return result;
}

std::optional<Lookalike> lookalikeAt(std::string_view text) {
    if (text.empty() || static_cast<unsigned char>(text[0]) < 0x80)
        return std::nullopt;
    for (const Lookalike& lookalike : kLookalikes) {
        if (text.starts_with(lookalike.typographic))
            return lookalike;
    }
    return std::nullopt;
}

std::string withPlainPunctuation(std::string_view text) {
    std::string plain;
    plain.reserve(text.size());
    while (!text.empty()) {
        const Lookalike next =
            lookalikeAt(text).value_or(Lookalike{text.substr(0, 1), text.substr(0, 1)});
        plain += next.plain;
        text.remove_prefix(next.typographic.size());
    }
    return plain;
}

std::string printable(std::string_view text) {
    std::string line(text);
    for (std::size_t at = 0; at < line.size(); ++at) {
        const auto byte = static_cast<unsigned char>(line[at]);
        const auto next = static_cast<unsigned char>(line[at + 1]);
        if (byte < ' ' || byte == 0x7F)
            line[at] = byte == '\t' || byte == '\n' ? ' ' : '?';
        else if (byte == 0xC2 && next >= 0x80 && next < 0xA0)
            line[at + 1] = '\xBF'; // A control character from U+0080 on becomes "¿".
    }
    return line;
}

std::size_t characterCount(std::string_view text) {
    return text.size() - std::ranges::count_if(text, continuesCharacter);
}

} // namespace warpscope
