// Code that its author left out and marked with "...". The dots go where a statement was omitted,
// and a name stands in where a value or a condition was. Such a text may also stop before its last
// closing braces.

#include "model/paste/rules.h"
#include "model/tokens/operators.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

namespace warpscope::paste {
namespace {

using source::isOneOf;

/// The tokens of a "...", "[...]", ". . ." or "<snip>" that starts here. Two dots are enough.
Line ellipsisAt(const Token* at) {
    if (at->is("<") && isOneOf(at[1].text, {"snip", "..."}) && at[2].is(">"))
        return {at, 3};
    if (at->is("<") && at->startsLine && at[1].isIdentifier() && at[2].isIdentifier()) {
        const Token* close = at + 1;
        while (close->isIdentifier() && !source::isTypeKeyword(*close) &&
               !isOneOf(close->text, {"class", "typename", "const"}))
            ++close;
        // As in "<some computation>".
        return close->is(">") && close[1].startsLine && close[1].kind != TokenKind::Punctuator
                   ? Line(at, close + 1)
                   : Line();
    }
    // An exercise has blanks to fill in.
    if (at->text.size() > 3 && at->text.find_first_not_of('_') == std::string::npos)
        return {at, 1};
    const bool bracketed = at->is("[") || at->is("(");
    const Token* first = bracketed ? at + 1 : at;
    const Token* end = first;
    while (isOneOf(end->text, {"...", ".", "⋮", "⋯"}) && end->range.line == at->range.line)
        ++end;
    const bool alone = at->startsLine && end->startsLine;
    if (end == first || (end == first + 1 && first->is(".") && !(alone && end->is("."))) ||
        (bracketed && (!source::closesBracket(*end) || !at->startsLine || !end[1].startsLine)))
        return {};
    return {at, bracketed ? end + 1 : end};
}

class OmissionFinder {
public:
    explicit OmissionFinder(Page& page) : page_(page), code_(page.code()) {}

    void run() {
        const Token* resumeAt = nullptr;
        for (const Token* token : code_) {
            if (token < resumeAt)
                continue;
            if (const Line dots = ellipsisAt(token); !dots.empty())
                resumeAt = passOver(dots);
            if (token < resumeAt)
                continue;
            if (token->is("(") || token->is("[")) {
                opened_.push_back(token);
            } else if ((token->is(")") || token->is("]")) && !opened_.empty()) {
                lastClosed_ = opened_.back();
                opened_.pop_back();
            }
            previous_ = token;
        }
    }

private:
    bool follows(std::initializer_list<std::string_view> signs) const {
        return previous_ != nullptr && isOneOf(previous_->text, signs);
    }

    bool heads(const Token* open, std::initializer_list<std::string_view> words) const {
        return open != nullptr && open != code_.front() && isOneOf(open[-1].text, words);
    }

    void leaveOut(const Token& first, const Token& last, std::string_view instead = {}) {
        page_.replace(source::spanning(first.range, last.range), instead);
        page_.record(Repair::Omissions, first.range.line);
        page_.result.hasOmissions = true;
    }

    /// Returns the first token that stays, or null if these dots are C++.
    const Token* passOver(Line dots) {
        const Token* next = dots.data() + dots.size();
        const std::string value = fmt::format("{}()", kOmittedValue);
        if (!opened_.empty())
            return passOverInBrackets(dots, value);
        if (previous_ != nullptr &&
            (source::isAssignmentSign(previous_->text) || previous_->is("return") ||
             (follows({"+", "-", "*"}) && next->is(";")))) {
            leaveOut(dots[0], dots.back(),
                     next->startsLine && !next->is(";") ? value + ";" : value);
            return next;
        }
        const bool isBody =
            follows({"else"}) || (follows({")"}) && heads(lastClosed_, {"if", "for", "while"}));
        const bool atStart =
            previous_ == nullptr || endsStatement(*previous_) || follows({":"}) || isBody;
        const bool alone = dots[0].startsLine && !dots[0].is("<") && next->startsLine &&
                           !next->text.starts_with('>');
        const bool expandsPack = follows({"}"}) && !dots[0].startsLine &&
                                 (next->is("}") || next->is(",")) && isAttached(dots[0]);
        if (expandsPack)
            return nullptr;
        if (!atStart && !alone && !(follows({","}) && next->is("}")))
            return nullptr;
        // "... = a[i];" keeps its load. In "... the rest ..." the words go too.
        const Token* end = next;
        while (!end->startsLine && !isOneOf(end->text, {";", "{", "}", "[", "=", "("}))
            ++end;
        if (next->is("=") || next->is("+="))
            end = next + 1;
        else if (!end->startsLine && !end->is("}"))
            end = next;
        leaveOut(dots[0], end[-1],
                 isBody && !end->is(";") && !next->text.ends_with('=') ? ";" : "");
        if (isBody)
            previous_ = nullptr;
        return end;
    }

    const Token* passOverInBrackets(Line dots, const std::string& value) {
        const Token* open = opened_.back();
        const Token* next = dots.data() + dots.size();
        const bool whole = previous_ == open && source::closesBracket(*next);
        const bool ofKernel =
            open - code_.front() > 2 && open[-2].is("void") && open[-3].is("__global__");
        if (ofKernel && follows({"(", ","}))
            leaveOut(follows({","}) && previous_->range.line == dots[0].range.line ? *previous_
                                                                                   : dots[0],
                     follows({"("}) && next->is(",") ? *next : dots.back());
        else if (whole && heads(open, {"for"}))
            leaveOut(dots[0], dots.back(),
                     "int omitted_turn = 0; omitted_turn < omitted_count; ++omitted_turn");
        else if (whole && heads(open, {"if"}))
            leaveOut(dots[0], dots.back(), "omitted_flag");
        else if (whole && open->is("[") && open != code_.front() &&
                 (source::isName(open[-1]) || open[-1].is("]")))
            leaveOut(dots[0], dots.back(), value);
        else
            return nullptr;
        return next;
    }

    Page& page_;
    const std::vector<const Token*>& code_;
    const Token* previous_ = nullptr;  ///< The last token that stays.
    std::vector<const Token*> opened_; ///< Parentheses and square brackets.
    const Token* lastClosed_ = nullptr;
};

} // namespace

void passOverOmissions(Page& page) {
    OmissionFinder(page).run();
}

void closeBraces(Page& page) {
    // A text that is merely cut off has lost code, which its author must know.
    if (!page.result.hasOmissions || page.code().empty() || page.countOf("endif") > 0)
        return;
    const auto open = static_cast<std::ptrdiff_t>(page.countOf("{") - page.countOf("}"));
    const SourceRange last = page.code().back()->range;
    if (open <= 0)
        return;
    page.insertAfter(last, std::string(open, '}'));
    page.record(Repair::Braces, last.endLine);
}

} // namespace warpscope::paste
