#pragma once

#include "model/base/diagnostic.h"

#include <string_view>

namespace warpscope::ptx {

struct Token {
    enum class Kind {
        Name,      ///< With its dotted parts: "ld.global.f32", "%tid.x".
        Directive, ///< One dotted word: ".reg".
        Number,
        String,
        Sign,
        End,
    };

    Kind kind = Kind::End;
    std::string_view text;
    SourceRange range;
};

/// Splits PTX into tokens, one ahead of the reader.
class Scanner {
public:
    explicit Scanner(std::string_view text);

    const Token& peek() const { return ahead; }
    bool at(std::string_view spelling) const { return ahead.text == spelling; }
    bool at(Token::Kind kind) const { return ahead.kind == kind; }
    Token take();
    bool accept(std::string_view spelling);
    Token expect(std::string_view spelling);
    Token expect(Token::Kind kind, std::string_view what);
    /// Takes the tokens that lie on the line of the last one taken.
    void skipLine();
    void skipPast(std::string_view closer);
    bool onSameLine() const { return !at(Token::Kind::End) && ahead.range.line == lastLine; }
    /// "expected WHAT, found ..."
    InputError expected(std::string_view what) const;

private:
    void advance(std::size_t bytes);
    void skipBlanks();
    std::size_t wordEnd(std::size_t from, bool dotted) const;
    std::size_t numberEnd() const;
    std::size_t stringEnd() const;
    Token scan();

    std::string_view rest;
    int line = 1;
    int column = 1;
    int lastLine = 0;
    Token ahead;
};

} // namespace warpscope::ptx
