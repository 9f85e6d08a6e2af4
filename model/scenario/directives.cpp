#include "model/scenario/directives.h"

#include "model/paste/cleaning.h"
#include "model/scenario/sandbox.h"
#include "model/tokens/limits.h"
#include "model/tokens/words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace warpscope::source {
namespace {

const std::vector<std::string>& directiveNames() {
    static const std::vector<std::string> names{
        "param",        "buffer",    "launch",    "arch",   "dlcm",      "bank-mode",
        "l1",           "scheduler", "compiler",  "cache",  "grid",      "block",
        "kernel",       "trace",     "title",     "note",   "question",  "array",
        "host-buffers", "registers", "shared",    "std",    "include",   "texture",
        "surface",      "cluster",   "tensormap", "expect", "reference", "hide",
        "tolerance",    "scratch",   "keep",      "vary",   "seed",      "view"};
    return names;
}

/// Whether a block comment is open at the end of the line.
bool endsInComment(std::string_view line, bool inComment) {
    bool inString = false;
    for (std::size_t at = 0; at + 1 < line.size(); ++at) {
        const std::string_view pair = line.substr(at, 2);
        if (!inComment && line[at] == '"')
            inString = !inString;
        if (inString)
            continue;
        if (!inComment && pair == "//")
            break;
        if (pair == (inComment ? "*/" : "/*")) {
            inComment = !inComment;
            ++at;
        }
    }
    return inComment;
}

std::string_view withoutLeadingSpace(std::string_view text) {
    constexpr std::string_view kNoBreakSpace = "\u00A0";
    for (text = trimmed(text); text.starts_with(kNoBreakSpace); text = trimmed(text))
        text.remove_prefix(kNoBreakSpace.size());
    return text;
}

std::optional<Directive> directiveOn(std::string_view line, int number) {
    std::string_view rest = withoutLeadingSpace(line);
    if (!rest.starts_with("//@"))
        return std::nullopt;
    const std::string_view afterMark = rest.substr(3);
    rest = withoutLeadingSpace(afterMark);
    const std::string_view name =
        rest.substr(0, rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_"
                                              "ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
    const auto rangeOf = [&](std::string_view part) {
        const int column = static_cast<int>(part.data() - line.data()) + 1;
        return SourceRange{number, column, number, column + static_cast<int>(part.size())};
    };
    std::string_view argument = withoutLeadingSpace(rest.substr(name.size()));
    const bool known = std::ranges::find(directiveNames(), name) != directiveNames().end();
    // Doxygen comments also begin so: "//@{", or "//@param n the size".
    const bool documentation = rest.data() == afterMark.data() &&
                               (!known || (name == "param" && !containsAnyOf(argument, {"="})));
    if (name.empty() || documentation)
        return std::nullopt;
    if (!known)
        throw InputError(fmt::format("There is no directive {}.{} The directives are {}.",
                                     inQuotes(name), didYouMean(name, directiveNames()),
                                     fmt::join(directiveNames(), ", ")),
                         rangeOf(name));
    if (!isOneOf(name, {"title", "note", "question", "buffer", "texture", "surface"}))
        argument = trimmed(argument.substr(0, argument.find(" //")));
    return Directive{std::string(name), std::string(argument), rangeOf(argument),
                     trimmed(line).ends_with(kAssumedMark)};
}

void appendSentence(std::string& text, const std::string& line) {
    if (!text.empty() && text.back() != '\n')
        text += line.empty() ? '\n' : ' ';
    text += line;
}

} // namespace

bool isDirectiveLine(std::string_view line) {
    try {
        return directiveOn(line, 0).has_value();
    } catch (const InputError&) {
        return true; // A directive whose name is misspelt.
    }
}

std::set<int> linesInComments(std::string_view text) {
    std::set<int> lines;
    for (int number = 1; !text.empty(); ++number) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        if (endsInComment(line, lines.contains(number)))
            lines.insert(number + 1);
    }
    return lines;
}

std::vector<Directive> readDirectives(std::string_view text) {
    std::vector<Directive> directives;
    bool inComment = false;
    for (int number = 1; !text.empty(); ++number) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        if (auto directive = inComment ? std::nullopt : directiveOn(line, number)) {
            if (directives.size() == kMaxDirectives)
                throw InputError(fmt::format("A scenario may have {} directives.", kMaxDirectives),
                                 directive->range, InputError::Kind::Limit);
            directives.push_back(std::move(*directive));
        }
        inComment = endsInComment(line, inComment);
    }
    return directives;
}

} // namespace warpscope::source

namespace warpscope {

Preamble readPreamble(const Scenario& scenario) {
    Preamble preamble;
    // A directive may stand behind a line number, or in a comment of a Python script.
    const std::string text =
        source::containsAnyOf(scenario.text, {"//@"}) ? paste::cleaned(scenario.text).text : "";
    for (const source::Directive& directive : source::readDirectives(text)) {
        const std::string& argument = directive.argument;
        if (directive.name == "title") {
            source::appendSentence(preamble.title, argument);
        } else if (directive.name == "note") {
            source::appendSentence(preamble.note, argument);
        } else if (directive.name == "question") {
            source::appendSentence(preamble.question, argument);
        } else if (source::isOneOf(directive.name, {"expect", "reference"})) {
            preamble.hasTargets = true;
            preamble.hasReference |= directive.name == "reference";
        } else if (directive.name == "hide") {
            if (argument != "advice")
                throw InputError("A hide line reads '//@ hide advice'.", directive.range);
            preamble.hidesAdvice = true;
        } else if (directive.name == "trace") {
            const bool quoted = argument.size() > 1 && argument[0] == '"' && argument.back() == '"';
            preamble.trace = quoted ? argument.substr(1, argument.size() - 2) : argument;
        } else {
            try {
                setSetting(preamble.settings, directive.name, argument);
                // An unknown GPU is refused here, where it still has a line.
                if (directive.name == "arch" && !scenario.overrides.settings.arch)
                    findGpu(argument, scenario);
            } catch (const InputError& error) {
                if (!error.diagnostic.file.empty())
                    throw;
                throw InputError(error.what(), directive.range);
            }
        }
    }
    preamble.settings = overridden(preamble.settings, scenario.overrides.settings);
    return preamble;
}

} // namespace warpscope
