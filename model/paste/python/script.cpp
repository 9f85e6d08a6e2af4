#include "model/paste/python/script.h"

#include "model/base/ascii.h"
#include "model/tokens/words.h"

#include <utility>

namespace warpscope::paste::python {
namespace {

bool opensGroup(const Word& word) {
    return word.is("(") || word.is("[") || word.is("{");
}

bool closesGroup(const Word& word) {
    return word.is(")") || word.is("]") || word.is("}");
}

class ScriptLexer {
public:
    explicit ScriptLexer(std::string_view text) : text_(text) {}

    std::vector<Word> run() {
        words_.emplace_back();
        while (at_ < text_.size()) {
            const char c = text_[at_];
            if (c == '#') {
                advanceTo(std::min(text_.find('\n', at_), text_.size()));
            } else if (text_.substr(at_).starts_with("\\\n")) {
                advanceTo(at_ + 2);
            } else if (c == '\n' || c == ';' || c == ' ' || c == '\t') {
                if ((c == '\n' || c == ';') && depth_ == 0) {
                    endStatement();
                    keepsIndent_ = c == ';';
                }
                advanceTo(at_ + 1);
            } else {
                readWord();
            }
        }
        endStatement();
        return std::move(words_);
    }

private:
    void endStatement() {
        if (words_.back().kind != Word::Kind::LineEnd)
            words_.emplace_back();
    }

    int column() const { return static_cast<int>(at_ - lineStart_) + 1; }

    void advanceTo(std::size_t end) {
        for (; at_ < end; ++at_) {
            if (text_[at_] == '\n') {
                ++line_;
                lineStart_ = at_ + 1;
            }
        }
    }

    void take(Word word, std::size_t end) {
        word.text = text_.substr(at_, end - at_);
        word.range = {line_, column()};
        advanceTo(end);
        word.range.endLine = line_;
        word.range.endColumn = column();
        word.indent = indent_;
        words_.push_back(word);
    }

    void readWord() {
        if (words_.back().kind == Word::Kind::LineEnd) {
            indent_ = std::exchange(keepsIndent_, false) ? indent_ : column();
            statementStart_ = words_.size();
        }
        std::size_t end = at_;
        while (end < text_.size() && (isNameByte(text_[end]) || text_[end] == '.'))
            ++end;
        const std::string prefix =
            lowercased(text_.substr(at_, std::min<std::size_t>(end - at_, 3)));
        if (end < text_.size() && (text_[end] == '"' || text_[end] == '\'') &&
            source::isOneOf(prefix, {"", "r", "f", "b", "u", "rf", "fr", "rb", "br"}))
            return readString(end, prefix);
        if (end > at_)
            return take({isDecimalDigit(text_[at_]) ? Word::Kind::Number : Word::Kind::Name}, end);
        const bool twoSigns =
            source::isOneOf(text_.substr(at_, 2), {"**", "//", "<<", ">>",
                                                   "==", "!=", "<=", ">=", "+=", "-=", "*=", "/="});
        take({Word::Kind::Sign}, at_ + (twoSigns ? 2 : 1));
        depth_ = std::max(depth_ + (opensGroup(words_.back())    ? 1
                                    : closesGroup(words_.back()) ? -1
                                                                 : 0),
                          0);
        // In `if wide: step = 8` the body is a statement of its own, as if it were indented.
        if (depth_ == 0 && words_.back().is(":") &&
            source::isOneOf(words_[statementStart_].text,
                            {"if", "elif", "else", "for", "while", "with", "try", "except"}))
            endStatement();
    }

    /// A short string that is never closed ends with its line, since prose has apostrophes.
    void readString(std::size_t quoteAt, std::string_view prefix) {
        const std::string three(3, text_[quoteAt]);
        const std::string quotes =
            text_.substr(quoteAt).starts_with(three) ? three : three.substr(2);
        advanceTo(quoteAt + quotes.size());
        std::size_t end = at_;
        while (end < text_.size() && !text_.substr(end).starts_with(quotes) &&
               (quotes == three || text_[end] != '\n'))
            end = std::min(end + (text_[end] == '\\' ? 2 : 1), text_.size());
        take({.kind = Word::Kind::String,
              .isRaw = source::containsAnyOf(prefix, {"r"}),
              .isFormatted = source::containsAnyOf(prefix, {"f"})},
             end);
        if (text_.substr(end).starts_with(quotes))
            advanceTo(end + quotes.size());
        else
            depth_ = 0;
    }

    std::string_view text_;
    std::vector<Word> words_;
    std::size_t at_ = 0;
    std::size_t lineStart_ = 0;
    int line_ = 1;
    std::size_t statementStart_ = 0;
    int indent_ = 1;
    bool keepsIndent_ = false; ///< The next statement follows a semicolon.
    int depth_ = 0;
};

} // namespace

std::vector<Word> wordsOf(std::string_view text) {
    return ScriptLexer(text).run();
}

const Word* afterGroup(const Word* word) {
    for (int depth = 0; word->kind != Word::Kind::LineEnd;) {
        depth += opensGroup(*word) ? 1 : closesGroup(*word) ? -1 : 0;
        ++word;
        if (depth <= 0)
            break;
    }
    return word;
}

std::vector<CallArgument> argumentsAt(const Word* opening) {
    std::vector<CallArgument> arguments;
    for (const Word* at = opening; at == opening || at->is(",");) {
        const Word* first = ++at;
        while (at->kind != Word::Kind::LineEnd && !at->is(",") && !closesGroup(*at))
            at = afterGroup(at);
        if (at - first > 2 && (first[1].is("=") || (opening->is("{") && first[1].is(":"))))
            arguments.push_back({first->text, {first + 2, at}});
        else if (at != first)
            arguments.push_back({{}, {first, at}});
    }
    return arguments;
}

Words argumentOf(std::span<const CallArgument> arguments, std::string_view keyword,
                 std::size_t position) {
    if (const auto found = std::ranges::find(arguments, keyword, &CallArgument::keyword);
        found != arguments.end())
        return found->value;
    return position < arguments.size() && arguments[position].keyword.empty()
               ? arguments[position].value
               : Words();
}

} // namespace warpscope::paste::python
