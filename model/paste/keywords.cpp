// What HTML and Markdown take from code, because they mistake it for formatting: the underscores of
// `__shared__`, the '#' of `#define`, stars, and anything between < and >.

#include "model/paste/rules.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

namespace warpscope::paste {
namespace {

using source::isOneOf;

bool isQualifierWord(std::string_view word) {
    return isOneOf(word, {"global", "shared", "device", "host", "constant", "managed", "restrict",
                          "forceinline", "noinline", "launch_bounds", "align"});
}

std::string_view withoutUnderscores(std::string_view word) {
    const std::size_t first = word.find_first_not_of('_');
    return first == std::string_view::npos
               ? ""
               : word.substr(first, word.find_last_not_of('_') + 1 - first);
}

/// Whether a declaration goes on from here, so that the name before it cannot be a variable or a
/// type.
bool declarationFollows(const Token* at) {
    while (isOneOf(at->text, {"const", "volatile", "static", "inline"}) ||
           isQualifierWord(withoutUnderscores(at->text)))
        ++at;
    return source::isTypeKeyword(*at) ||
           (source::isName(*at) && source::isName(at[1]) && !at[1].startsLine);
}

/// The name as written, with the stars or the loose underscores on both sides of it.
Line withDecoration(Line line, std::size_t at) {
    const auto decorates = [](const Token& token) {
        return isOneOf(token.text, {"*", "_", "__", "--"});
    };
    std::size_t before = 0;
    std::size_t after = 0;
    while (before < std::min<std::size_t>(at, 2) && decorates(line[at - before - 1]))
        ++before;
    while (after < 2 && at + after + 1 < line.size() && decorates(line[at + after + 1]))
        ++after;
    const auto stars = [&](std::size_t first) {
        return line[first].is("*") && line[first + 1].is("*");
    };
    const bool bold = before == 2 && after == 2 && stars(at - 2) && stars(at + 1) &&
                      isAttached(line[at]) && isAttached(line[at + 1]);
    const bool dashed = before > 0 && after > 0 && line[at - 1].is("--") && line[at + 1].is("--");
    const auto staysApart = [&](const Token& token) {
        return token.is("*") ? !bold : token.is("--") && !dashed;
    };
    while (before > 0 && staysApart(line[at - before]))
        --before;
    while (after > 0 && staysApart(line[at + after]))
        --after;
    return line.subspan(at - before, before + after + 1);
}

/// The keyword that a name must have been, or nothing if it is right as it stands.
std::string keywordOf(const Token& name, Line written) {
    const std::string_view word = withoutUnderscores(name.text);
    const Token* next = written.data() + written.size();
    const bool decorated = written.size() > 1;
    if (word == "syncthreads" && next->is("(") && next[1].is(")") && !name.is("__syncthreads"))
        return "__syncthreads";
    if (!isQualifierWord(word) || (!decorated && source::isKeyword(name.text)))
        return {};
    const bool fits = word == "global" ? next->is("void") && next[1].isIdentifier()
                      : word == "restrict"
                          ? source::isName(*next) && !next->startsLine
                          : declarationFollows(next) || (decorated && next->is("("));
    return fits || (decorated && next->isIdentifier()) ? fmt::format("__{}__", word) : "";
}

/// A formatter of Markdown takes two stars for emphasis, and writes that with underscores.
void restoreStars(Page& page) {
    const std::vector<const Token*>& code = page.code();
    std::map<std::string_view, int> counts;
    for (const Token* token : code)
        ++counts[token->text];
    for (std::size_t at = 1; at < code.size(); ++at) {
        const Token& token = *code[at];
        const Token& before = *code[at - 1];
        const bool multiplies =
            token.is("_") && source::isName(before) &&
            (source::isName((&token)[1]) || (&token)[1].kind == TokenKind::Number);
        const bool points = token.text.starts_with('_') && source::isTypeKeyword(before) &&
                            counts[token.text] == 1 &&
                            counts.contains(std::string_view(token.text).substr(1)) &&
                            isOneOf((&token)[1].text, {",", ")"});
        if (multiplies || (points && counts.contains("_"))) {
            page.overwrite(token.range.line, token.range.column, "*");
            page.record(Repair::Markup, token.range.line);
        }
    }
}

/// Whether `template` has lost its `<...>`. An explicit instantiation rightly has none, and is told
/// apart by its lack of a body.
bool lostItsParameters(const Token& word) {
    if (!word.is("template") || (&word)[1].is("<"))
        return false;
    const Token* at = &word + 1;
    while (at->isIdentifier() || at->is("*"))
        ++at;
    return at->is("(") && source::skipGroup(at)->is("{");
}

/// Lines that lost their '#', or what they had between < and >.
void mendLostSigns(Page& page) {
    for (const Line line : page.lines()) {
        const std::size_t hash = isPreprocessorLine(line) ? 1 : 0;
        if ((line.size() == hash + 1 && line[hash].is("include") &&
             (hash == 1 || page.isPasted())) ||
            lostItsParameters(line[0])) {
            page.blank(source::spanning(line[0].range, line[hash].range));
            page.record(Repair::LostHeaders, lineOf(line));
        } else if (line.size() > 1 && !line.back().is(";") &&
                   ((line[0].is("define") && line.size() > 2 && looksLikeMacro(line[1])) ||
                    (line[0].is("define") && line.size() == 3 &&
                     line[2].kind == TokenKind::Number) ||
                    (line[0].is("include") && (line[1].kind == TokenKind::String ||
                                               (line[1].is("<") && line.back().is(">")))) ||
                    (line[0].is("pragma") && line[1].is("unroll")))) {
            if (line[0].range.column > 1 || line[0].is("pragma")) {
                page.overwrite(lineOf(line), std::max(line[0].range.column - 1, 1),
                               line[0].range.column > 1 ? "#" : "#" + page.row(lineOf(line)));
            } else {
                page.addToPrologue("#" + source::spell(line));
                page.blank(restOfLine(page, line));
            }
            page.record(Repair::Keywords, lineOf(line));
        }
    }
}

} // namespace

void restoreKeywords(Page& page) {
    // The text may have a macro or a function of such a name. C itself has `restrict`.
    std::set<std::string> defined;
    for (const Line line : page.lines())
        for (std::size_t at = 1; at < line.size(); ++at)
            if (line[at - 1].is("define") ||
                (line[at].is("syncthreads") &&
                 isOneOf(line[at - 1].text, {"void", ".", "::", "->"})))
                defined.insert(line[at].text);
    for (const Line line : page.lines()) {
        for (std::size_t at = 0; at < line.size() && !isPreprocessorLine(line); ++at) {
            const std::string_view word = withoutUnderscores(line[at].text);
            if (!isQualifierWord(word) && word != "syncthreads")
                continue;
            const Line written = withDecoration(line, at);
            const std::string keyword = keywordOf(line[at], written);
            const bool mayBeMeant =
                defined.contains(line[at].text) || (word == "restrict" && !page.isPasted());
            if (keyword.empty() || (written.size() == 1 && mayBeMeant))
                continue;
            page.replace(source::spanning(written[0].range, written.back().range), keyword);
            page.record(Repair::Keywords, lineOf(line));
        }
    }
    mendLostSigns(page);
    if (page.isPasted())
        restoreStars(page);
}

} // namespace warpscope::paste
