// What stands to the left of the code: line numbers, the marks of a diff, quotes and prompts. A
// line of valid C++ can begin with a digit, a '+' or a '>' too. So each rule first wants a witness,
// a line that cannot be C++, and only then strips the margin from the others.

#include "model/base/ascii.h"
#include "model/base/characters.h"
#include "model/paste/rules.h"
#include "model/tokens/words.h"

#include <charconv>

namespace warpscope::paste {
namespace {

using source::isOneOf;

/// Whether `test` holds for a line at which a statement must begin.
template <typename Test>
bool anyStatementStart(Page& page, Test test) {
    bool atStart = true;
    for (const Line line : page.lines()) {
        if (atStart && test(line))
            return true;
        if (!isPreprocessorLine(line))
            atStart = endsStatement(line.back());
    }
    return false;
}

std::size_t afterSpaces(std::string_view row, std::size_t at) {
    while (at < row.size()) {
        const std::optional<Lookalike> sign = lookalikeAt(row.substr(at));
        if (sign && source::trimmed(sign->plain).empty())
            at += sign->typographic.size();
        else if (row[at] == ' ' || row[at] == '\t')
            ++at;
        else
            break;
    }
    return at;
}

void blankMargin(Page& page, int line, std::size_t bytes, Repair repair) {
    page.blank({line, 1, line, static_cast<int>(bytes) + 1});
    page.record(repair, line);
}

/// The bytes up to the end of the quote marks, prompts and bullets that begin a line.
std::size_t quoteBytes(std::string_view row, bool inPythonSession) {
    std::size_t end = 0;
    for (;;) {
        const std::size_t at = afterSpaces(row, end);
        const std::string_view rest = row.substr(at);
        const std::size_t colon = rest.find("]:");
        std::size_t length = 0;
        if (rest.starts_with("In [") && colon != std::string_view::npos)
            length = colon + 2;
        else if (rest.starts_with("...:") ||
                 (inPythonSession && at == 0 && rest.starts_with("...")))
            length = rest.starts_with("...:") ? 4 : 3;
        else if (rest.starts_with('>') && at <= end + 1)
            length = 1;
        for (const std::string_view bullet : {"•", "▪", "◦", "■", "●", "►", "➢"})
            length = rest.starts_with(bullet) ? bullet.size() : length;
        if (length == 0)
            return end;
        end = at + length;
    }
}

struct LineNumber {
    int value = 0;
    std::size_t bytes = 0;   ///< With the sign after it, as in "12:" or "12 |".
    std::string_view rest;   ///< After any spaces.
    bool isAttached = false; ///< The rest follows the digits at once.
};

std::optional<LineNumber> numberOn(std::string_view row) {
    const std::size_t start = afterSpaces(row, 0);
    LineNumber number;
    const auto parsed = std::from_chars(row.data() + start, row.data() + row.size(), number.value);
    if (parsed.ec != std::errc() || !isDecimalDigit(row[start]))
        return std::nullopt;
    const auto digitsEnd = static_cast<std::size_t>(parsed.ptr - row.data());
    number.bytes = digitsEnd;
    const std::size_t next = afterSpaces(row, digitsEnd);
    for (const std::string_view sign : {":", "|", "│", "→", ".", ")"})
        if (row.substr(next).starts_with(sign) && (next == digitsEnd || !isOneOf(sign, {".", ")"})))
            number.bytes = next + sign.size();
    const std::size_t rest = afterSpaces(row, number.bytes);
    number.rest = row.substr(rest);
    number.isAttached = rest == digitsEnd || (rest == digitsEnd + 1 && row[digitsEnd] == '.');
    // A comma or more digits show a row of a table of numbers, and not a line number.
    if (number.rest.starts_with(',') ||
        (number.isAttached && !number.rest.empty() && isDecimalDigit(number.rest[0])))
        return std::nullopt;
    return number;
}

/// Whether no C++ statement can begin as this line does.
bool witnessesLineNumber(const Page& page, Line line) {
    if (line[0].kind != TokenKind::Number)
        return false;
    const std::optional<LineNumber> number = numberOn(page.row(lineOf(line)));
    if (!number)
        return false;
    if (number->rest.empty() || number->rest.starts_with("//") || number->rest.starts_with("/*")) {
        const Token& next = line.data()[line.size()];
        return next.kind == TokenKind::Number || next.is("#") ||
               (next.isIdentifier() && !looksLikeMacro(next));
    }
    const Token& second = line.data()[1];
    return number->rest.starts_with('#') || number->rest.starts_with("__") ||
           number->rest.starts_with("**") ||
           (!number->isAttached && isWordCharacter(number->rest[0]) && !looksLikeMacro(second) &&
            !isOneOf(second.text, {"&&", "||", "^", "&"}) && !isDecimalDigit(number->rest[0]));
}

/// Whether a statement follows the sign at the start of the line, and not an operand.
bool witnessesMark(Line line, std::string_view sign) {
    if (!line[0].is(sign) || line[0].range.column != 1 || line.size() < 3)
        return false;
    return line[1].is("#") ||
           (source::isKeyword(line[1].text) && line[2].kind != TokenKind::Punctuator) ||
           isOneOf(line[1].text, {"if", "for", "while", "__syncthreads"}) ||
           assigns(line.data(), line.data() + line.size());
}

/// A slide's outline has a dash before every line.
void removeDashes(Page& page) {
    for (const Line line : page.lines())
        if (line[0].is("-"))
            blankMargin(page, lineOf(line), line[0].range.endColumn - 1, Repair::Prompts);
}

} // namespace

void removeQuoteMarks(Page& page) {
    const auto isQuoted = [&](Line line) {
        return (line[0].text.starts_with('>') || line[0].is("In") ||
                line[0].kind == TokenKind::Stray) &&
               quoteBytes(page.row(lineOf(line)), false) > 0;
    };
    // After a '}' a '>' may close a template's arguments. After prose no statement seems to begin.
    const auto isQuotedCode = [&](Line line) {
        return isQuoted(line) && line.size() > 2 &&
               (line[0].kind == TokenKind::Stray ||
                isOneOf(line[1].text, {"#", "`", "import", "if", "for"}) ||
                (line[1].is("__global__") && line.back().is("{") && line[0].range.column == 1 &&
                 line.data()[line.size()].is(">")));
    };
    const bool witnessed =
        std::ranges::any_of(page.lines(), isQuotedCode) || anyStatementStart(page, [&](Line line) {
            return isQuoted(line) &&
                   (line.data() == page.lines()[0].data() || !line.data()[-1].is("}"));
        });
    if (!witnessed)
        return;
    const bool inPythonSession =
        std::ranges::any_of(page.lines(), [](Line line) { return line[0].is(">>>"); });
    for (int line = 1; line <= page.lineCount(); ++line)
        if (const std::size_t bytes = quoteBytes(page.row(line), inPythonSession); bytes > 0)
            blankMargin(page, line, bytes, Repair::Prompts);
}

void removeLineNumbers(Page& page) {
    const auto isWitness = [&](Line line) { return witnessesLineNumber(page, line); };
    if (!anyStatementStart(page, isWitness))
        return;
    std::set<int> witnesses;
    for (const Line line : page.lines())
        if (isWitness(line))
            witnesses.insert(lineOf(line));
    constexpr int kLongestStep = 10; // Slides skip some, and old listings count in tens.
    std::optional<std::int64_t> last;
    for (int line = 1; line <= page.lineCount(); ++line) {
        const std::optional<LineNumber> number = numberOn(page.row(line));
        if (!number)
            continue;
        const std::int64_t step = number->value - last.value_or(0);
        if (!witnesses.contains(line) && step != 1 &&
            (number->isAttached || step < 1 || step > kLongestStep) && (last || number->isAttached))
            continue;
        last = number->value;
        blankMargin(page, line, number->bytes, Repair::LineNumbers);
    }
}

void removeDiffMarks(Page& page) {
    const auto isHunkHead = [&](Line line) { return page.row(lineOf(line)).starts_with("@@ -"); };
    const auto isRemovedLine = [](Line line) {
        return line[0].is("-") && line[0].range.column == 1;
    };
    const auto hunk = std::ranges::find_if(page.lines(), isHunkHead);
    const bool hasHunks = hunk != page.lines().end();
    const auto isAdded = [](Line line) { return witnessesMark(line, "+"); };
    const auto isListed = [](Line line) { return witnessesMark(line, "-"); };
    const bool hasAdded = std::ranges::any_of(page.lines(), isAdded);
    if (!hasHunks && !hasAdded && std::ranges::any_of(page.lines(), isListed) &&
        2 * std::ranges::count_if(page.lines(), isRemovedLine) > std::ssize(page.lines()) + 1)
        return removeDashes(page);
    if (!hasHunks && !anyStatementStart(page, isAdded) &&
        !(hasAdded && anyStatementStart(page, isRemovedLine)))
        return;
    const int firstHunk = hasHunks ? lineOf(*hunk) : 0;
    for (int line = 1; line <= page.lineCount(); ++line) {
        const std::string row = page.row(line);
        const auto startsWithAny = [&](std::initializer_list<std::string_view> marks) {
            return std::ranges::any_of(
                marks, [&](std::string_view mark) { return row.starts_with(mark); });
        };
        if (!hasHunks && startsWithAny({"++", "--"}) && !startsWithAny({"+++ ", "--- "}))
            continue;
        if (line < firstHunk || startsWithAny({"-", "+++ ", "@@ ", "diff -", "\\ No newline"}) ||
            (row.starts_with("index ") && line > 1 && row.find("..") != std::string::npos))
            blankMargin(page, line, row.size(), Repair::DiffMarks);
        else if (row.starts_with('+'))
            blankMargin(page, line, 1, Repair::DiffMarks);
    }
}

} // namespace warpscope::paste
