// What HTML, Markdown and terminals add to code: tags, emphasis, colour codes and escaped signs.

#include "model/base/ascii.h"
#include "model/paste/rules.h"
#include "model/tokens/words.h"

#include <array>
#include <charconv>

namespace warpscope::paste {
namespace {

using source::isOneOf;

struct Escape {
    std::size_t bytes = 0;
    char meaning = ' ';
};

/// An entity, or a sign behind Markdown's backslash.
std::optional<Escape> escapeAt(std::string_view text) {
    if (text.size() > 1 && text[0] == '\\' &&
        std::string_view("_*[]<>#&|").find(text[1]) != std::string_view::npos)
        return Escape{2, text[1]};
    if (!text.starts_with('&'))
        return std::nullopt;
    // A page that was escaped twice has "&amp;lt;".
    const std::size_t start =
        text.starts_with("&amp;") && text.substr(0, 12).find(';', 5) != std::string_view::npos &&
                (text[5] == '#' || isOneOf(text.substr(5, 3), {"lt;", "gt;", "amp", "quo"}))
            ? 5
            : 1;
    const std::size_t end = text.substr(0, start + 7).find(';', start);
    if (end == std::string_view::npos)
        return std::nullopt;
    const std::string_view name = text.substr(start, end - start);
    constexpr std::array<std::pair<std::string_view, char>, 7> kNames{{{"lt", '<'},
                                                                       {"gt", '>'},
                                                                       {"amp", '&'},
                                                                       {"quot", '"'},
                                                                       {"apos", '\''},
                                                                       {"nbsp", ' '},
                                                                       {"#160", ' '}}};
    for (const auto& [each, meaning] : kNames)
        if (name == each)
            return Escape{end + 1, meaning};
    const bool hex = name.starts_with("#x");
    int code = 0;
    if (name.starts_with('#'))
        std::from_chars(name.data() + (hex ? 2 : 1), name.data() + name.size(), code,
                        hex ? 16 : 10);
    return code >= ' ' && code < 0x7F ? std::optional(Escape{end + 1, static_cast<char>(code)})
                                      : std::nullopt;
}

/// `p = &amp;` is C++ if something else is named `amp` too. A backslash in a line never is.
bool hasEscapes(Page& page) {
    std::map<std::string, std::size_t> entities;
    for (const Line line : page.lines()) {
        for (const Token& token : line) {
            if (!token.is("&") && !token.is("\\"))
                continue;
            const std::string_view row = page.row(token.range.line);
            if (escapeAt(row.substr(token.range.column - 1)))
                ++entities[token.is("&") ? (&token)[1].text : "#"];
        }
    }
    return std::ranges::any_of(entities, [&](const auto& each) {
        return each.first == "#" || page.countOf(each.first) == each.second;
    });
}

/// Decodes the escapes of a line. Signs that belong together, as in `&lt;=`, close up, and spaces
/// make up the length beside them.
std::string decodedRow(std::string_view row) {
    constexpr std::string_view kSigns = "<>=&|*-";
    std::string result;
    bool inQuotes = false;
    for (std::size_t at = 0; at < row.size();) {
        std::optional<Escape> escape = escapeAt(row.substr(at));
        if (!escape) {
            result += row[at++];
            continue;
        }
        const char first = escape->meaning;
        const bool inWord = first == '_';
        std::string plain;
        do {
            plain += escape->meaning;
            at += escape->bytes;
            escape = escapeAt(row.substr(at));
            if (!escape && at < row.size())
                escape = Escape{1, row[at]};
        } while (escape && (inWord ? isWordCharacter(escape->meaning)
                                   : kSigns.find(first) != std::string_view::npos &&
                                         kSigns.find(escape->meaning) != std::string_view::npos));
        const bool isQuote = first == '"' || first == '\'';
        inQuotes = inQuotes != isQuote;
        const bool opens =
            (isQuote && inQuotes) || (first == '<' && result.find("include") != std::string::npos);
        const std::string padding(at - result.size() - plain.size(), ' ');
        result += opens ? padding + plain : plain + padding;
    }
    return result;
}

void removeTags(Page& page) {
    const auto isEndTag = [](const Token* at) {
        return at->is("<") && (at[1].is("/") || (at[1].is("br") && at[2].is("/")));
    };
    if (std::ranges::none_of(page.code(), isEndTag))
        return;
    for (const Line line : page.lines()) {
        for (const Token& token : line) {
            if (!token.text.ends_with('<'))
                continue;
            const SourceRange start{token.range.line, token.range.endColumn - 1};
            const std::string_view rest =
                std::string_view(page.row(start.line)).substr(start.column);
            const std::string_view tag = rest.substr(0, rest.find('>'));
            const std::string_view named = tag.substr(tag.starts_with('/') ? 1 : 0);
            if (tag == rest ||
                !isOneOf(named.substr(0, named.find_first_of(" /")),
                         {"pre", "code", "span", "br", "div", "strong", "em", "p", "b"}) ||
                (named.find(' ') != std::string_view::npos &&
                 !source::containsAnyOf(named, {"=\"", " /"})))
                continue;
            page.blank({start.line, start.column, start.line,
                        start.column + static_cast<int>(tag.size()) + 2});
            page.record(Repair::Markup, start.line);
        }
    }
}

/// Backticks round a line, and the stars that make a statement bold.
void removeEmphasis(Page& page) {
    for (const Line line : page.lines()) {
        const std::size_t size = line.size();
        const bool bold = size > 5 && line[0].is("*") && line[1].is("*") &&
                          line[size - 2].is("*") && line[size - 1].is("*") &&
                          endsStatement(line[size - 3]);
        if (!bold && !(size > 2 && line[0].is("`") && line.back().is("`")) &&
            !(size == 1 && line[0].is("`")))
            continue;
        for (std::size_t k = 0; k < (bold ? 2 : 1); ++k) {
            page.blank(line[k].range);
            page.blank(line[size - 1 - k].range);
        }
        page.record(Repair::Markup, lineOf(line));
    }
}

} // namespace

void removeColours(Page& page) {
    if (page.countOf("\x1B") == 0)
        return;
    for (int line = 1; line <= page.lineCount(); ++line) {
        const std::string& row = page.row(line);
        for (std::size_t at = row.find("\x1B["); at != std::string::npos;
             at = row.find("\x1B[", at + 1)) {
            const std::size_t letter =
                std::min(row.find_first_not_of("0123456789;", at + 2), row.size());
            page.blank({line, static_cast<int>(at) + 1, line, static_cast<int>(letter) + 2});
            page.record(Repair::Colours, line);
        }
    }
}

void decodeMarkup(Page& page) {
    removeTags(page);
    if (hasEscapes(page)) {
        for (int line = 1; line <= page.lineCount(); ++line) {
            if (const std::string row = decodedRow(page.row(line)); row != page.row(line)) {
                page.overwrite(line, 1, row);
                page.record(Repair::Markup, line);
            }
        }
    }
    removeEmphasis(page);
}

} // namespace warpscope::paste
