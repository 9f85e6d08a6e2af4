// Strings are told by what they hold, and not by where they are passed, since scripts join and
// wrap them in many ways. All the strings of CUDA in a script make one program.

#include "model/paste/python/kernel_strings.h"

#include "model/base/ascii.h"
#include "model/base/diagnostic_codes.h"
#include "model/paste/python/formatting.h"
#include "model/paste/python/launches.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

namespace warpscope::paste::python {
namespace {

using source::containsAnyOf;
using source::trimmed;

/// A docstring may speak of __global__ too.
bool definesKernel(const Word& word) {
    return word.kind == Word::Kind::String && containsAnyOf(word.text, {"__global__"}) &&
           containsAnyOf(word.text, {"void"}) &&
           !((&word)[-1].kind == Word::Kind::LineEnd && !containsAnyOf(word.text, {"{"}));
}

bool servesKernels(const Word& word) {
    return word.kind == Word::Kind::String && (&word)[-1].kind != Word::Kind::LineEnd &&
           (containsAnyOf(word.text, {"#define ", "#include <", "#include \""}) ||
            (containsAnyOf(word.text, {"__device__ ", "__constant__ ", "typedef ", "struct "}) &&
             containsAnyOf(word.text, {";"})));
}

/// A string, or a value that stands between two strings in a sum.
struct Piece {
    Words words;
    bool isString() const { return words.size() == 1 && words[0].kind == Word::Kind::String; }
};

/// The strings that stand side by side from here on, or are added: "..." + str(n) + "...".
std::vector<Piece> sumFrom(const Word* at) {
    std::vector<Piece> pieces;
    while (at->kind == Word::Kind::String) {
        pieces.push_back({{at++, 1}});
        if (!at->is("+"))
            continue;
        const Word* end = ++at;
        while (end->kind == Word::Kind::Name || end->is("(") || end->is("["))
            end = afterGroup(end);
        if (end != at && end->is("+") && end[1].kind == Word::Kind::String) {
            pieces.push_back({{at, end}});
            at = end + 1;
        }
    }
    return pieces;
}

std::vector<Piece> piecesOfCuda(Words script) {
    std::vector<Piece> kept;
    for (const Word* at = script.data(); at != &script.back();) {
        const std::vector<Piece> sum = sumFrom(at);
        if (std::ranges::any_of(sum, [](const Piece& piece) {
                return definesKernel(piece.words[0]) || servesKernels(piece.words[0]);
            }))
            kept.insert(kept.end(), sum.begin(), sum.end());
        at = sum.empty() ? at + 1 : &sum.back().words.back() + 1;
    }
    return kept;
}

/// The window writes directives into a script as comments: `# //@ param n = 64`.
void uncoverDirectives(Page& page, GivenValues& given) {
    for (int line = 1; line <= page.lineCount(); ++line) {
        const std::string_view row = trimmed(page.row(line));
        if (!row.starts_with('#') || !trimmed(row.substr(1)).starts_with("//@"))
            continue;
        const source::Tokens words = source::tokenize(row.substr(row.find('@') + 1));
        if (words.size() > 4 && words[0].is("param") && words[2].is("="))
            given.emplace(
                words[1].text,
                source::spell({words.begin() + 3, std::ranges::find(words.begin() + 3, words.end(),
                                                                    "in", &Token::text)}));
        page.overwrite(line, static_cast<int>(page.row(line).find('#')) + 1, " ");
    }
}

/// Python has undone a string's escapes before the compiler sees it. A "\n" cannot become a line
/// here, so a comment that it ends is blanked, and a preprocessor line moves to the prologue.
void undoEscapes(Page& page, const Word& string) {
    for (int line = string.range.line; line <= string.range.endLine; ++line) {
        std::string row = page.row(line);
        std::size_t start = line == string.range.line ? string.range.column - 1 : 0;
        const std::size_t end = line == string.range.endLine
                                    ? std::min<std::size_t>(string.range.endColumn - 1, row.size())
                                    : row.size();
        bool inQuotes = false;
        for (std::size_t at = start; at + 1 < end; ++at) {
            const char next = row[at + 1];
            inQuotes = inQuotes != (row[at] == '"');
            if (row[at] != '\\' || (inQuotes && next != '"'))
                continue;
            if (next == '"' || next == '\'' || next == '\\') {
                row.replace(at, 2, inQuotes ? std::string{next, ' '} : std::string{' ', next});
                inQuotes = inQuotes != (next == '"');
            } else if (next == 't' || next == 'n') {
                const std::string segment = row.substr(start, at - start);
                const bool moves =
                    trimmed(segment).starts_with('#') && !trimmed(row.substr(at + 2)).empty();
                const std::size_t from = next == 't' ? at
                                         : moves
                                             ? start
                                             : start + std::min(segment.find("//"), segment.size());
                if (next == 'n' && moves && !containsAnyOf(segment, {"pragma"}))
                    page.addToPrologue(segment);
                row.replace(from, at + 2 - from, at + 2 - from, ' ');
                start = next == 'n' ? at + 2 : start;
            }
            ++at;
        }
        page.overwrite(line, 1, row);
    }
}

/// From options=("-DTILE=32",) and the like.
void defineMacrosOfFlags(Page& page, Words script, const Constants& constants,
                         const GivenValues& given) {
    for (const Word& word : script) {
        if (word.kind != Word::Kind::String || !word.text.starts_with("-D") ||
            containsAnyOf(word.text, {"\n"}))
            continue;
        const std::string_view flag = trimmed(word.text.substr(2));
        const std::string name(flag.substr(0, flag.find('=')));
        std::string value(name == flag ? "1" : flag.substr(name.size() + 1));
        if (word.isFormatted && value.starts_with('{') && value.ends_with('}'))
            value = constants.valueOfName(value.substr(1, value.size() - 2), &word)
                        .spelled()
                        .value_or("");
        if (isPlainName(name) && !given.contains(name) && !value.empty() &&
            !containsAnyOf(value, {"%", "{", "\n", " -"}))
            page.addToPrologue(fmt::format("#define {} {}", name, value));
    }
}

} // namespace

bool keepKernelStrings(Page& page, GivenValues given) {
    const std::string text = page.text();
    const std::vector<Word> script = wordsOf(text);
    const auto firstKernel = std::ranges::find_if(script, definesKernel);
    if (firstKernel == script.end())
        return false;
    page.forgetRepairs(); // Earlier repairs lie in Python, which is all blanked.
    uncoverDirectives(page, given);
    const Constants constants(script, given);
    const std::vector<Piece> pieces = piecesOfCuda(script);
    if (constexpr std::size_t kMostPieces = 2000; pieces.size() > kMostPieces) {
        page.result.refusal = InputError(
            fmt::format("The script has more than the limit of {} strings of CUDA.", kMostPieces),
            {}, InputError::Kind::Limit);
        return true;
    }
    SourceRange outside{1, 1};
    for (const Piece& piece : pieces) {
        if (!piece.isString())
            continue;
        const SourceRange& range = piece.words[0].range;
        page.blank({outside.line, outside.column, range.line, range.column});
        outside = {range.endLine, range.endColumn};
    }
    page.blank({outside.line, outside.column, page.lineCount() + 1, 1});
    for (auto piece = pieces.rbegin(); piece != pieces.rend(); ++piece) {
        const Word& first = piece->words[0];
        if (piece->isString())
            fillGaps(page, first, script, constants);
        else
            page.replace({first.range.line, first.range.column, first.range.line,
                          std::max(piece->words.back().range.endColumn, first.range.column + 2)},
                         textForC(piece->words, &first, constants));
    }
    for (const Piece& piece : pieces)
        if (piece.isString() && !piece.words[0].isRaw)
            undoEscapes(page, piece.words[0]);
    defineMacrosOfFlags(page, script, constants, given);
    for (const auto& [range, launch] : launchesIn(script, constants)) {
        const std::size_t used = page.row(range.line).find_last_not_of(' ') + 1;
        page.overwrite(range.line, std::max(range.column, static_cast<int>(used) + 1), launch);
    }
    page.result.notes.push_back(
        noteOf(codes::kEmbeddedCode,
               {firstKernel->range.line, firstKernel->range.column, firstKernel->range.line,
                firstKernel->range.column},
               "The CUDA in this script's strings is read, with the constants and launches that "
               "the script shows. No Python is run."));
    return true;
}

} // namespace warpscope::paste::python
