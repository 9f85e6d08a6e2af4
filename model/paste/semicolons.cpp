// Slides often leave out semicolons. Two operands in a row are not C++. So where a line ends in one
// and the next begins with another, and both read as statements, a semicolon is missing. A macro
// could stand for an operator or a qualifier, so what might be one is left alone.

#include "model/paste/rules.h"
#include "model/tokens/operators.h"
#include "model/tokens/words.h"

namespace warpscope::paste {
namespace {

using source::isOneOf;

using TokenRun = std::span<const Token* const>;

bool mentions(TokenRun tokens, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(tokens,
                               [&](const Token* token) { return isOneOf(token->text, words); });
}

class SemicolonAdder {
public:
    explicit SemicolonAdder(Page& page)
        : page_(page), code_(page.code()), braces_{page.hasKernel() || page.countOf("template") > 0
                                                       ? Braces::File
                                                       : Braces::Code} {}

    void run() {
        for (std::size_t at = 0; at < code_.size(); ++at) {
            const Token& token = *code_[at];
            if (brackets_ == 0 && at > start_ && (token.startsLine || token.is("}")) &&
                lacksSemicolon(statementBefore(at), token)) {
                add(*code_[at - 1]);
                start_ = at;
            }
            step(at);
        }
    }

private:
    enum class Braces { File, Code, Members, Other };

    TokenRun statementBefore(std::size_t at) const {
        return TokenRun(code_).subspan(start_, at - start_);
    }

    void add(const Token& last) {
        page_.insertAfter(last.range, ";");
        page_.record(Repair::Semicolons, last.range.endLine);
    }

    Braces kindOfBraces(TokenRun head) const {
        if (braces_.back() == Braces::Other || mentions(head, {"enum"}))
            return Braces::Other;
        if (head.empty())
            return braces_.back() == Braces::Code ? Braces::Code : Braces::Other;
        if (mentions(head, {"namespace"}) || head.back()->kind == TokenKind::String)
            return Braces::File;
        if (isOneOf(head.back()->text, {")", "const"}))
            return mentions(head, {"__global__", "__device__", "void", "int"}) && !assigns(head)
                       ? Braces::Code
                       : Braces::Other;
        return mentions(head.first(std::min<std::size_t>(head.size(), 2)), {"struct"}) &&
                       !assigns(head)
                   ? Braces::Members
                   : Braces::Other;
    }

    void step(std::size_t at) {
        const Token& token = *code_[at];
        if (token.is("(") || token.is("[")) {
            ++brackets_;
        } else if (token.is(")") || token.is("]")) {
            brackets_ = std::max(brackets_ - 1, 0);
            if (brackets_ == 0 && isOneOf(code_[start_]->text, {"if", "for", "while", "switch"}))
                start_ = at + 1;
        } else if (brackets_ > 0) {
            return;
        } else if (token.is("{")) {
            braces_.push_back(kindOfBraces(statementBefore(at)));
            start_ = at + 1;
        } else if (token.is("}")) {
            const Token& next = (&token)[1];
            if (braces_.back() == Braces::Members && next.is("__global__") && next.startsLine)
                add(token);
            braces_.resize(std::max<std::size_t>(braces_.size() - 1, 1));
            start_ = at + 1;
        } else if (isOneOf(token.text, {";", "else", "do"})) {
            start_ = at + 1;
        }
    }

    static bool assigns(TokenRun statement) {
        return paste::assigns(statement.front(), statement.back() + 1);
    }

    /// As in `x = (float)`, which the next line goes on with.
    static bool endsInCast(TokenRun statement) {
        const auto open =
            std::find_if(statement.rbegin() + 1, statement.rend(), [](const Token* token) {
                return !token->isIdentifier() &&
                       !isOneOf(token->text, {"*", "&", "::", "<", ">", ">>"});
            });
        return statement.back()->is(")") && open != statement.rend() && (*open)->is("(") &&
               (open + 1 == statement.rend() || !source::isName(*open[1]));
    }

    bool isWholeStatement(TokenRun statement) const {
        const Token& first = *statement[0];
        const Token& last = *statement.back();
        const bool endsInOperand =
            source::isName(last) || last.kind == TokenKind::Number ||
            isOneOf(last.text, {"]", ")", "++", "--", "true", "false", "break", "continue"});
        if (!endsInOperand || endsInCast(statement) || first.is("[") ||
            mentions(statement, {"template", "operator", "using", "typename", "case", "requires",
                                 "concept", "struct", "class"}) ||
            std::ranges::adjacent_find(statement, [](const Token* sign, const Token* open) {
                return open->is("[") && (sign->is("=") || sign->is("return") || sign->is("["));
            }) != statement.end())
            return false;
        if (assigns(statement) || last.is("]"))
            return true;
        if (braces_.back() == Braces::File)
            return false;
        const bool declares = (source::isTypeKeyword(first) || first.is("__shared__")) &&
                              source::isName(last) && !looksLikeMacro(last) &&
                              !last.text.starts_with('_') && !mentions(statement, {"("});
        const bool calls = statement.size() > 2 && last.is(")") &&
                           (first.text.starts_with("__sync") || first.text.starts_with("atomic") ||
                            mentions(statement, {"<<<"}));
        return declares || calls || (statement.size() > 1 && isOneOf(last.text, {"++", "--"})) ||
               isOneOf(last.text, {"break", "continue"});
    }

    static bool beginsStatement(const Token& first, const Token& before) {
        const Token& second = (&first)[1];
        if (source::isTypeKeyword(first) ||
            isOneOf(first.text,
                    {"if", "for", "while", "do", "else", "return", "switch", "extern", "static",
                     "__shared__", "__global__", "__constant__", "__syncthreads"}))
            return true;
        if (first.is("const"))
            return second.isIdentifier();
        if (!source::isName(first) || first.text.starts_with("__"))
            return false;
        if (second.is("[") || second.is("<<<") || source::isAssignmentSign(second.text))
            return true;
        return !looksLikeMacro(first) && !looksLikeMacro(before) && !before.text.starts_with('_') &&
               !isOneOf(first.text, {"mutable", "requires"});
    }

    bool lacksSemicolon(TokenRun statement, const Token& next) const {
        // A preprocessor line between them may choose one of two ends for the statement.
        const bool adjacent = statement.back() + 1 == &next || statement.back()[2].is("pragma");
        constexpr std::size_t kLongestStatement = 200;
        if (braces_.back() == Braces::Other || !adjacent || statement.size() > kLongestStatement)
            return false;
        const bool closes = next.is("}") && braces_.size() > 1 && !looksLikeMacro(*statement[0]) &&
                            (!looksLikeMacro(*statement.back()) || page_.isPasted());
        return (closes || beginsStatement(next, *statement.back())) && isWholeStatement(statement);
    }

    Page& page_;
    const std::vector<const Token*>& code_;
    std::vector<Braces> braces_;
    int brackets_ = 0;
    std::size_t start_ = 0; ///< Of the statement, after any `if (...)` or `else`.
};

} // namespace

void addSemicolons(Page& page) {
    SemicolonAdder(page).run();
}

} // namespace warpscope::paste
