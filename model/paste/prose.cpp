// Sentences round the code, and remarks beside it. C++ never has three plain words in a row, so
// such a line is prose for certain. Once the text is known to be a paste, a line outside all
// brackets is also taken for prose unless it looks like code. Inside a function nothing goes that
// could be an access or an assignment: a slip there must be an error, and not a lost statement.

#include "model/base/ascii.h"
#include "model/base/characters.h"
#include "model/paste/rules.h"
#include "model/tokens/words.h"

namespace warpscope::paste {
namespace {

using source::isOneOf;

bool isLowerCase(char c) {
    return c >= 'a' && c <= 'z';
}

/// "kernel", "Thanks" or "I", but neither `blockIdx` nor `N_MAX`.
bool isPlainWord(const Token& token) {
    return token.isIdentifier() && !isDecimalDigit(token.text[0]) &&
           isLetterOrDigit(token.text[0]) &&
           std::ranges::all_of(token.text.substr(1), isLowerCase) &&
           (token.text.size() > 1 || isOneOf(token.text, {"I", "a", "A"})) &&
           !source::isKeyword(token.text) &&
           !isOneOf(token.text, {"final", "override", "restrict", "requires", "concept", "export",
                                 "consteval"});
}

/// Whether it is a character beyond ASCII, such as a Chinese one. Each is a token by itself.
bool isOfOtherScript(const Token& token) {
    return token.kind == TokenKind::Stray && static_cast<unsigned char>(token.text[0]) >= 0x80 &&
           !token.is(kUndecodable);
}

/// The first of `count` plain words in a row outside parentheses. Keywords and names between them
/// do not break the row.
const Token* sentenceIn(Line line, int count, int parentheses) {
    const Token* first = nullptr;
    int words = 0;
    for (const Token& token : line) {
        parentheses += token.is("(") ? 1 : token.is(")") ? -1 : 0;
        // To C, the rest of "I'm" or "doesn't" is a character.
        const bool contraction = words > 0 && token.text.starts_with('\'') && isAttached(token) &&
                                 !(&token)[-1].is("u") && isPlainWord((&token)[-1]);
        // A name in code may have letters of another script too.
        const bool letter = isOfOtherScript(token) && !endsStatement(line.back()) &&
                            !line.back().is(",") && !line.back().is(")");
        if (isPlainWord(token) || letter)
            first = words++ == 0 ? &token : first;
        if (parentheses <= 0 && (words >= count || contraction))
            return first;
        if ((!token.isIdentifier() && !letter) || looksLikeMacro(token))
            words = 0;
    }
    return nullptr;
}

bool hasAny(Line line, std::initializer_list<std::string_view> signs) {
    return std::ranges::any_of(line,
                               [&](const Token& token) { return isOneOf(token.text, signs); });
}

/// "# Results" and "## The kernel", or a comment as Python has it.
bool isHeading(Line line) {
    return line[0].is("##") ||
           (line[0].is("#") && line.size() > 1 && line[1].spaceBefore &&
            ((isPlainWord(line[1]) && !isLowerCase(line[1].text[0])) ||
             (!isOneOf(line[1].text,
                       {"define", "if", "ifdef", "ifndef", "elif", "else", "endif", "include",
                        "pragma", "error", "warning", "undef", "line", "include_next"}) &&
              sentenceIn(line, 3, 0) != nullptr)));
}

/// A short line that can only be a greeting, a caption, or the label of a web page's button.
bool isCaption(Line line, bool aroundKernel) {
    const Token& next = line.data()[line.size()];
    if (line.size() <= 2 &&
        isOneOf(lowercased(source::spell(line)),
                {"cpp", "c++", "cuda", "copy", "copy code", "copyedit", "copy edit"}))
        return next.isIdentifier() || next.is("#") || next.kind == TokenKind::End;
    if (std::ranges::all_of(line, [](const Token& token) {
            return isOneOf(token.text, {"--", "-", "==", "=", "*", "~"});
        }))
        return line.size() > 1;
    if (!isPlainWord(line[0]) || hasAny(line, {";", "{", "}", "(", "[", "=", "<", "::"}))
        return false;
    return line.back().is("!") ||
           (isOneOf(line.back().text, {".", "?"}) && line.size() > 2 && line[1].isIdentifier()) ||
           (line.back().is(":") && (aroundKernel || line.size() > 2)) ||
           (aroundKernel && isOneOf(line[0].text, {"Hi", "Hello", "Thanks", "Regards", "Cheers"}) &&
            line.size() <= 3);
}

bool looksLikeCode(Line line, bool aroundKernel) {
    const Token& next = line.data()[line.size()];
    if (endsStatement(line.back()) || next.is("{") || next.is(";"))
        return true;
    const bool beginsAsC = source::isKeyword(line[0].text) || line[0].text.starts_with("__");
    if (beginsAsC)
        return sentenceIn(line, 2, 0) == nullptr || !isOneOf(line.back().text, {".", "?", ":"});
    if (sentenceIn(line, 2, 0) != nullptr && !hasAny(line, {"(", "="}))
        return false;
    const bool open =
        std::ranges::count(line, "(", &Token::text) > std::ranges::count(line, ")", &Token::text);
    const bool macro =
        looksLikeMacro(line[0]) && line.size() > 1 && line[1].is("(") && line.back().is(")");
    if (line[0].isIdentifier() && !hasAny(line, {":"}) &&
        (open || macro || line.back().is("=") || hasAny(line, {"<<<"})))
        return true;
    // A snippet's statements stand outside all braces, and may lack their semicolons.
    return !aroundKernel && hasAny(line, {"[", "=", "+=", "++", "("}) &&
           !isOneOf(line.back().text, {".", "?", ":"});
}

class ProseRemover {
public:
    /// With `pasted`, the text is known not to be valid as it stands.
    ProseRemover(Page& page, bool pasted)
        : page_(page), pasted_(pasted), aroundKernel_(page.hasKernel()) {}

    void run() {
        for (const Line line : page_.lines()) {
            const Line code = codeOf(line);
            if (code.data() != line.data())
                remove(line.first(code.data() - line.data()));
            if (code.data() + code.size() != line.data() + line.size())
                remove(line.subspan(code.data() + code.size() - line.data()));
            if (!code.empty() && !isPreprocessorLine(code))
                follow(code);
        }
    }

private:
    /// A "/*" or "//" in a sentence must go with it.
    void remove(Line prose) {
        const bool endsLine = prose.data()[prose.size()].startsLine;
        page_.blank(endsLine ? restOfLine(page_, prose)
                             : source::spanning(prose[0].range, prose.back().range));
        page_.record(Repair::Prose, lineOf(prose));
    }

    void follow(Line code) {
        for (const Token& token : code) {
            braces_ = std::max(braces_ + (token.is("{") ? 1 : token.is("}") ? -1 : 0), 0);
            parentheses_ = std::max(parentheses_ + (token.is("(") ? 1 : token.is(")") ? -1 : 0), 0);
        }
        inStatement_ = !endsStatement(code.back()) && !code.back().is(")") && !code.back().is("]");
    }

    /// The part of the line that is code. It may be empty.
    Line codeOf(Line line) const {
        const Line none = line.first(0);
        if (isHeading(line))
            return none;
        if (isPreprocessorLine(line) || parentheses_ > 0)
            return line;
        if (const Line kernel = kernelAfterSentence(line); !kernel.empty())
            return kernel;
        if (const Line code = codeBeforeRemark(line); !code.empty())
            return code;
        const bool aside =
            line[0].is("(") && (!inStatement_ || pasted_) && !endsStatement(line.back());
        const bool sentence =
            sentenceIn(line, line.back().is(";") ? 4 : 3, aside ? -1 : 0) != nullptr ||
            (isOfOtherScript(line[0]) && !inStatement_ &&
             !hasAny(line, {";", "{", "}", "[", "=", "(", ","}));
        if (braces_ > 0)
            return sentence && !hasAny(line, {"[", "=", "+=", "{", "}"}) ? none : line;
        if (sentence && !line.back().is("{"))
            return none;
        if (inStatement_)
            return line;
        return isCaption(line, aroundKernel_) || (pasted_ && !looksLikeCode(line, aroundKernel_))
                   ? none
                   : line;
    }

    /// "My kernel is: __global__ void add(float* a) {"
    Line kernelAfterSentence(Line line) const {
        const auto mark = std::ranges::find(line, "__global__", &Token::text);
        const Line before(line.begin(), mark);
        const Line kernel(mark, line.end());
        const bool defines = kernel.size() > 3 && kernel[1].is("void") && kernel[3].is("(") &&
                             source::skipGroup(&kernel[3])->is("{");
        return braces_ == 0 && defines && !before.empty() && !hasAny(before, {"{", ";", "}"}) &&
                       (before.back().is(":") || sentenceIn(before, 3, 0) != nullptr)
                   ? kernel
                   : Line();
    }

    /// "a[i] = 0; <-- this is slow"
    static Line codeBeforeRemark(Line line) {
        const auto last = std::find_if(line.rbegin(), line.rend(), endsStatement).base();
        const Line code(line.begin(), last);
        const Line remark(last, line.end());
        if (code.empty() || remark.empty() || sentenceIn(code, 3, 0) != nullptr)
            return {};
        const bool arrow =
            (remark.size() > 1 && isOneOf(remark[0].text, {"<", "<=", "<<"}) &&
             isAttached(remark[1]) && isOneOf(remark[1].text, {"-", "--", "=", "=="})) ||
            isOneOf(remark[0].text, {"←", "⟵", "→", "#"}) ||
            (code.back().is(";") && isOneOf(remark[0].text, {"->", "<="}));
        return arrow || (sentenceIn(remark, 3, 0) != nullptr &&
                         std::ranges::count(code, "(", &Token::text) ==
                             std::ranges::count(code, ")", &Token::text))
                   ? code
                   : Line();
    }

    Page& page_;
    bool pasted_;
    bool aroundKernel_; ///< Outside its braces there are only declarations, and no statements.
    int braces_ = 0;
    int parentheses_ = 0;
    bool inStatement_ = false; ///< The last line of code goes on in the next.
};

} // namespace

void removeProse(Page& page) {
    if (!page.isPasted())
        ProseRemover(page, false).run();
    if (page.isPasted())
        ProseRemover(page, true).run();
}

} // namespace warpscope::paste
