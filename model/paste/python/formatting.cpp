// A string is often a template that is filled further down. So the script is first searched for
// what formats the string, which gives the style of its gaps and their values. Each gap is then
// replaced where it stands.

#include "model/paste/python/formatting.h"

#include "model/base/ascii.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

#include <charconv>

namespace warpscope::paste::python {
namespace {

using source::isOneOf;
constexpr std::size_t kNone = std::string_view::npos;

/// How a script fills a string, and with what.
struct Formatting {
    enum class Style { None, Percent, Braces, Dollar, Jinja };

    Style style = Style::None;
    const Word* place = nullptr;
    std::vector<CallArgument> arguments;
    std::vector<ScriptValue> collected; ///< From a tuple or a dictionary that a name stands for.
    std::vector<std::pair<std::string, Words>> replacements;
};

/// Reads what follows a string, or a name that stands for it.
Formatting formattingAt(const Word* at, const Constants& constants) {
    while (at->kind == Word::Kind::String || at->is(")"))
        ++at;
    Formatting formatting{.place = at};
    if (at->is("%") && at[1].kind != Word::Kind::LineEnd) {
        formatting.style = Formatting::Style::Percent;
        const Word* open = at[1].is("dict") ? at + 2 : at + 1;
        const Word* end =
            afterGroup(at[1].kind == Word::Kind::Name && at[2].is("(") ? at + 2 : at + 1);
        formatting.arguments = open->is("(") || open->is("{")
                                   ? argumentsAt(open)
                                   : std::vector<CallArgument>{{{}, {at + 1, end}}};
        if (formatting.arguments.size() == 1)
            formatting.collected = constants.valueOf(formatting.arguments[0].value, at).items;
        return formatting;
    }
    for (; at->kind == Word::Kind::Name && at->text.find('.') != kNone && at[1].is("(");
         at = afterGroup(at + 1)) {
        const std::vector<CallArgument> arguments = argumentsAt(at + 1);
        const std::string_view method = at->lastPart();
        if (method == "replace" && arguments.size() == 2)
            formatting.replacements.emplace_back(constants.valueOf(arguments[0].value, at).text,
                                                 arguments[1].value);
        if (!isOneOf(method, {"format", "substitute", "safe_substitute", "render"}))
            continue;
        formatting.style = method == "format"   ? Formatting::Style::Braces
                           : method == "render" ? Formatting::Style::Jinja
                                                : Formatting::Style::Dollar;
        formatting.arguments = arguments;
        if (arguments.size() == 1 && arguments[0].keyword.empty())
            formatting.collected =
                constants
                    .valueOf(arguments[0].value.subspan(arguments[0].value[0].is("**") ? 1 : 0), at)
                    .items;
    }
    return formatting;
}

Formatting formattingOf(const Word& string, Words script, const Constants& constants) {
    const auto fills = [](const Formatting& each) {
        return each.style != Formatting::Style::None || !each.replacements.empty();
    };
    if (string.isFormatted)
        return {Formatting::Style::Braces, &string};
    Formatting found = formattingAt(&string, constants);
    const Word* first = &string;
    while (first[-1].kind != Word::Kind::LineEnd)
        --first;
    if (fills(found) || !first[1].is("="))
        return found;
    const std::string method = fmt::format("{}.", first->text);
    for (const Word* at = &string; at != &script.back() && !fills(found); ++at) {
        if (at->is(first->text) && at[1].is("=") && at[2].kind == Word::Kind::String)
            break; // The name is given another string.
        if (at->is(first->text))
            found = formattingAt(at + 1, constants);
        else if (at->kind == Word::Kind::Name && at->text.starts_with(method))
            found = formattingAt(at, constants);
    }
    return found;
}

/// An integer in the base that a format such as "x" or "02x" asks for. Any other format changes no
/// number's value, so the text stays as it is.
std::string inBaseOf(std::string_view format, const std::string& text) {
    std::uint64_t number = 0;
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data(), end, number);
    const std::size_t letter = format.find_first_not_of("0123456789");
    if (parsed.ec != std::errc() || parsed.ptr != end || letter > 3 ||
        !isOneOf(format.substr(letter), {"x", "X", "o", "b"}))
        return text;
    const std::string digits =
        fmt::format(fmt::runtime(fmt::format("{{:{}}}", format.back())), number);
    std::size_t width = 0;
    std::from_chars(format.data(), format.data() + letter, width);
    return fmt::format("{:0>{}}", digits, format.starts_with('0') ? width : digits.size());
}

struct Gap {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::string text;
};

class GapFinder {
public:
    GapFinder(const Word& string, Formatting formatting, const Constants& constants)
        : string_(string), formatting_(std::move(formatting)), constants_(constants) {}

    /// The gaps of one line of the string. The lines must come in order.
    std::vector<Gap> gapsIn(std::string_view row) {
        std::vector<Gap> gaps;
        for (std::size_t at = 0; at < row.size();) {
            std::optional<Gap> gap = gapAt(row.substr(at));
            if (gap)
                gaps.push_back({at, at + gap->end, std::move(gap->text)});
            else if (isSignOfFormat(row[at]))
                straySign = row[at];
            at += gap ? gap->end : 1;
        }
        return gaps;
    }

    std::optional<char> straySign; ///< One that Python would refuse, since it begins no gap.

private:
    bool isSignOfFormat(char c) const {
        return formatting_.style == Formatting::Style::Percent
                   ? c == '%'
                   : formatting_.style == Formatting::Style::Braces && (c == '{' || c == '}');
    }

    std::string valueFor(std::string_view key) {
        const bool numbered = key.empty() || isDecimalDigit(key[0]);
        std::size_t position = key.empty() ? nextPosition_++ : kNone;
        if (numbered)
            std::from_chars(key.data(), key.data() + key.size(), position);
        const std::vector<ScriptValue>& collected = formatting_.collected;
        const auto keyed = numbered ? collected.begin() + static_cast<std::ptrdiff_t>(
                                                              std::min(position, collected.size()))
                                    : std::ranges::find(collected, key, &ScriptValue::key);
        if (keyed != collected.end() && keyed->spelled())
            return *keyed->spelled();
        const Words argument = argumentOf(formatting_.arguments, numbered ? "#" : key, position);
        const bool known = constants_.valueOf(argument, formatting_.place).spelled().has_value();
        if (!argument.empty() && !string_.isFormatted)
            return known || numbered ? textForC(argument, formatting_.place, constants_)
                                     : std::string(key);
        // An f-string has expressions, and `% locals()` has the script's names.
        const std::vector<Word> words = wordsOf(key);
        return textForC(words.size() > 2 ? Words(words).subspan(1, words.size() - 2) : Words(),
                        formatting_.place, constants_);
    }

    std::optional<Gap> gapAt(std::string_view rest) {
        for (const auto& [old, replacement] : formatting_.replacements)
            if (!old.empty() && rest.starts_with(old) &&
                constants_.valueOf(replacement, formatting_.place).spelled())
                return Gap{0, old.size(), textForC(replacement, formatting_.place, constants_)};
        const auto between = [&](std::size_t skipped,
                                 std::string_view closing) -> std::optional<Gap> {
            const std::size_t close = rest.find(closing, skipped);
            if (close == kNone)
                return std::nullopt;
            const std::string_view inside = source::trimmed(rest.substr(skipped, close - skipped));
            const std::size_t colon = inside.find(':');
            const std::string_view format =
                colon == kNone ? std::string_view() : inside.substr(colon + 1);
            return Gap{0, close + closing.size(),
                       inBaseOf(format, valueFor(inside.substr(0, inside.find_first_of(":!"))))};
        };
        switch (formatting_.style) {
        case Formatting::Style::Percent:
            return rest.starts_with('%') ? percentGapAt(rest) : std::nullopt;
        case Formatting::Style::Braces:
            if (rest.starts_with("{{") || rest.starts_with("}}"))
                return Gap{0, 2, std::string(1, rest[0])};
            return rest.starts_with('{') ? between(1, "}") : std::nullopt;
        case Formatting::Style::Dollar:
            if (const auto end = static_cast<std::size_t>(
                    std::find_if_not(rest.begin() + 1, rest.end(), isNameByte) - rest.begin());
                rest[0] == '$' && end > 1)
                return Gap{0, end, valueFor(rest.substr(1, end - 1))};
            return rest.starts_with("${") ? between(2, "}") : std::nullopt;
        case Formatting::Style::Jinja:
            return rest.starts_with("{{")   ? between(2, "}}")
                   : rest.starts_with("${") ? between(2, "}")
                                            : std::nullopt;
        case Formatting::Style::None:
            break;
        }
        return std::nullopt;
    }

    /// %%, %d, %.3f or %(name)s
    std::optional<Gap> percentGapAt(std::string_view rest) {
        if (rest.starts_with("%%"))
            return Gap{0, 2, "%"};
        const std::size_t close = rest.starts_with("%(") ? rest.find(')') : 0;
        const std::size_t letter =
            close == kNone ? kNone : rest.find_first_not_of("0123456789.#-+l", close + 1);
        if (letter == kNone || std::string_view("diusfgerxXo").find(rest[letter]) == kNone)
            return std::nullopt;
        std::string text = valueFor(close == 0 ? "" : rest.substr(2, close - 2));
        if (!text.empty() && isDecimalDigit(text[0]) && isOneOf(rest.substr(letter, 1), {"d", "i"}))
            text = text.substr(0, text.find('.'));
        else if (!text.empty() && std::ranges::all_of(text, isDecimalDigit) && rest[letter] == 'f')
            text += ".0";
        std::string format(rest.substr(close + 1, letter - close));
        std::erase(format, 'l');
        return Gap{0, letter + 1, inBaseOf(format, text)};
    }

    const Word& string_;
    Formatting formatting_;
    const Constants& constants_;
    std::size_t nextPosition_ = 0;
};

/// A gap within a word, as in `float{width}`, can be replaced only with the whole of that word.
std::vector<Gap> widenedToWords(std::string_view row, const std::vector<Gap>& gaps) {
    const auto inWord = [](char c) { return isNameByte(c); };
    std::vector<Gap> widened;
    for (std::size_t k = 0; k < gaps.size(); ++k) {
        Gap gap = gaps[k];
        const bool isWord = !gap.text.empty() && inWord(gap.text.back());
        const std::size_t lowest = widened.empty() ? 0 : widened.back().end;
        while (isWord && gap.begin > lowest && inWord(row[gap.begin - 1]))
            gap.text.insert(gap.text.begin(), row[--gap.begin]);
        const std::size_t highest = k + 1 < gaps.size() ? gaps[k + 1].begin : row.size();
        while (isWord && gap.end < highest &&
               (inWord(row[gap.end]) || (row[gap.end] == '.' && isDecimalDigit(gap.text[0]))))
            gap.text += row[gap.end++];
        if (isWord && !widened.empty() && widened.back().end == gap.begin &&
            !widened.back().text.empty() && inWord(widened.back().text.back())) {
            widened.back().end = gap.end;
            widened.back().text += gap.text;
        } else {
            widened.push_back(std::move(gap));
        }
    }
    return widened;
}

std::string nameForC(std::string_view name) {
    std::string plain(name.substr(name.starts_with("self.") ? 5 : 0));
    std::ranges::replace(plain, '.', '_');
    return plain;
}

/// Arithmetic on what is not known, such as `(n + 255) // 256`, so that the grid follows the value
/// that n is assumed to have. Nothing if the expression has more than that.
std::optional<std::string> arithmeticForC(Words expression, const Word* place,
                                          const Constants& constants, int depth) {
    constexpr int kDeepestName = 2;
    constexpr std::size_t kLongestArithmetic = 24;
    if (expression.empty() || expression.size() > kLongestArithmetic || depth > kDeepestName)
        return std::nullopt;
    std::string text;
    for (const Word& word : expression) {
        const std::string_view last = word.lastPart();
        if (word.kind == Word::Kind::Number ||
            (word.kind == Word::Kind::Sign &&
             isOneOf(word.text, {"+", "-", "*", "%", "<<", ">>", "(", ")"}))) {
            text += word.text;
        } else if (word.is("//") || word.is("/")) {
            text += word.is("/") ? "/(double)" : "/";
        } else if (word.kind != Word::Kind::Name || word.text.starts_with('.')) {
            return std::nullopt;
        } else if ((&word)[1].is("(")) {
            if (!isOneOf(last,
                         {"ceil", "floor", "int", "intc", "int32", "uint32", "int64", "uint64"}))
                return std::nullopt;
            text += isOneOf(last, {"ceil", "floor"}) ? last : "(long)";
        } else if (const ScriptValue value = constants.valueOfName(word.text, place);
                   value.isNumber()) {
            text += "(" + *value.spelled() + ")";
        } else {
            const Words meaning = value.kind == ScriptValue::Kind::Unknown
                                      ? constants.expressionOf(word.text, place)
                                      : Words();
            const std::optional<std::string> inner =
                arithmeticForC(meaning, meaning.data(), constants, depth + 1);
            text += inner ? *inner : nameForC(word.text);
        }
    }
    return isPlainName(text) ? text : "(" + text + ")";
}

} // namespace

std::string textForC(Words expression, const Word* place, const Constants& constants) {
    if (std::optional<std::string> text = constants.valueOf(expression, place).spelled()) {
        // A string of CUDA stays where the script has it, so it must not be inserted again.
        if (source::containsAnyOf(*text, {"__device__", "__global__", "#define", "#include"}))
            return {};
        std::ranges::replace(*text, '\n', ' ');
        return *text;
    }
    if (std::optional<std::string> text = arithmeticForC(expression, place, constants, 0))
        return *text;
    // It gets a name of its own, unless it only wraps one, as drv.In(a) does.
    std::string name;
    for (const Word& word : expression)
        if (word.kind == Word::Kind::Number ||
            (word.kind == Word::Kind::Name && !(&word)[1].is("(")))
            name +=
                (name.empty() && word.kind == Word::Kind::Name ? "" : "_") + nameForC(word.text);
    std::erase_if(name, [](char c) { return !isNameByte(c); });
    return name.empty() ? "python_value" : name;
}

void fillGaps(Page& page, const Word& string, Words script, const Constants& constants) {
    GapFinder finder(string, formattingOf(string, script, constants), constants);
    std::string_view rest = string.text;
    for (int line = string.range.line; line <= string.range.endLine; ++line) {
        const std::string_view row = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(row.size() + 1, rest.size()));
        const int start = line == string.range.line ? string.range.column : 1;
        const std::vector<Gap> gaps = widenedToWords(row, finder.gapsIn(row));
        if (source::trimmed(row).starts_with("{%") && !page.result.refusal)
            page.result.refusal =
                InputError("This is a Jinja template with loops or branches, which only Python can "
                           "unfold. Save what its render() returns, and open that.",
                           {line, start, line, start + static_cast<int>(row.size())});
        if (finder.straySign && !page.result.refusal)
            page.result.refusal = InputError(
                fmt::format("Python formats this string, so a '{0}' of C must be written '{0}{0}'.",
                            *finder.straySign),
                {line, start, line, start + static_cast<int>(row.size())});
        for (auto gap = gaps.rbegin(); gap != gaps.rend(); ++gap) {
            const SourceRange range{line, start + static_cast<int>(gap->begin), line,
                                    start + static_cast<int>(gap->end)};
            // `#define N {N}` without a value must leave N undeclared, and so must `const int N =
            // {N};`.
            const std::string name(source::trimmed(gap->text));
            const std::vector<Token> before = source::tokenize(row.substr(0, gap->begin));
            const std::size_t count = before.size();
            if (count > 3 && isPlainName(name) &&
                before[count - (before[count - 2].is("=") ? 3 : 2)].is(name) &&
                isOneOf(source::trimmed(row.substr(gap->end)), {"", ";"}))
                page.blank({line, start, line, start + static_cast<int>(row.size())});
            else
                page.replace(range, gap->text);
        }
    }
}

} // namespace warpscope::paste::python
