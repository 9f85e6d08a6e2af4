// The text is first copied with its lines spliced and its typographic signs made plain, and each
// piece of the copy remembers where it stood. Tokens are scanned from the copy, and take their
// places from those records.

#include "model/tokens/lexer.h"

#include "model/base/ascii.h"
#include "model/base/characters.h"

#include <array>
#include <tuple>
#include <unordered_set>

namespace warpscope::source {
namespace {

constexpr std::array<std::string_view, 28> kLongPunctuators{
    "<<<", ">>>", "<<=", ">>=", "...", "->*", "::", "->", "++", "--", "<<", ">>", "<=", ">=",
    "==",  "!=",  "&&",  "||",  "+=",  "-=",  "*=", "/=", "%=", "&=", "|=", "^=", "##", ".*"};

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kOperatorWords{
    {{"and", "&&"},
     {"or", "||"},
     {"not", "!"},
     {"xor", "^"},
     {"bitand", "&"},
     {"bitor", "|"},
     {"not_eq", "!="}}};

bool isContinuationByte(char c) {
    return (static_cast<unsigned char>(c) & 0xC0) == 0x80;
}

class Lexer {
public:
    Lexer(std::string_view raw, int line, int column) {
        text.reserve(raw.size());
        while (!raw.empty()) {
            std::size_t length = plainBytesOf(raw);
            std::string_view meaning = raw.substr(0, length);
            const bool plain = length > 0;
            if (!plain)
                std::tie(length, meaning) = nextCharacter(raw);
            pieces.push_back(
                {text.size(), line, column, plain, plain ? 1 : static_cast<int>(length)});
            text += meaning;
            const bool newLine = raw[length - 1] == '\n';
            line += newLine ? 1 : 0;
            column = newLine ? 1 : column + static_cast<int>(length);
            raw.remove_prefix(length);
        }
        pieces.push_back({text.size(), line, column});
    }

    Tokens run(int file) {
        Tokens tokens;
        do {
            Token token;
            token.file = file;
            token.startsLine = tokens.empty();
            skipSpace(token);
            const std::size_t start = at;
            token.kind = scan();
            token.text.assign(text, start, at - start);
            const Place first = placeOf(start);
            const Place last = at == start ? first : placeOf(at - 1);
            token.range = {first.line, first.column, last.line, last.endColumn};
            replaceOperatorWord(token);
            tokens.push_back(std::move(token));
        } while (tokens.back().kind != TokenKind::End);
        tokens.back().startsLine = true;
        return tokens;
    }

private:
    struct Place {
        int line;
        int column;
        int endColumn;
    };

    /// Plain characters of one line, or what one other character stands for.
    struct Piece {
        std::size_t start = 0; ///< In the copy.
        int line = 0;
        int column = 0;
        bool plain = false;
        int columnsOfEach = 0;
    };

    /// Places are asked for in the order of the text.
    Place placeOf(std::size_t offset) {
        while (piece + 1 < pieces.size() && pieces[piece + 1].start <= offset)
            ++piece;
        const auto [start, line, firstColumn, plain, columns] = pieces[piece];
        const int column = firstColumn + (plain ? static_cast<int>(offset - start) : 0);
        return {line, column, column + columns};
    }

    /// How many bytes stand for themselves, up to the end of their line.
    static std::size_t plainBytesOf(std::string_view raw) {
        std::size_t count = 0;
        for (const char c : raw) {
            if (c == '\\' || static_cast<unsigned char>(c) >= 0x80)
                break;
            ++count;
            if (c == '\n')
                break;
        }
        return count;
    }

    /// How many bytes the next character takes, and what it stands for.
    static std::pair<std::size_t, std::string_view> nextCharacter(std::string_view raw) {
        if (raw[0] == '\\') {
            const std::size_t next = raw.find_first_not_of(" \t\r", 1);
            if (next != std::string_view::npos && raw[next] == '\n')
                return {next + 1, ""};
        } else if (static_cast<unsigned char>(raw[0]) >= 0x80) {
            if (const std::optional<Lookalike> sign = lookalikeAt(raw))
                return {sign->typographic.size(), sign->plain};
        }
        return {1, raw.substr(0, 1)};
    }

    static void replaceOperatorWord(Token& token) {
        if (!token.isIdentifier())
            return;
        for (const auto& [word, sign] : kOperatorWords)
            if (token.text[0] == word[0] && token.is(word)) {
                token.kind = TokenKind::Punctuator;
                token.text = sign;
            }
    }

    char peek(std::size_t ahead = 0) const {
        return at + ahead < text.size() ? text[at + ahead] : '\0';
    }

    void skipSpace(Token& token) {
        for (; at < text.size(); token.spaceBefore = true) {
            const char c = text[at];
            if (c == ' ' || (c >= '\t' && c <= '\r')) {
                token.startsLine = token.startsLine || c == '\n';
                ++at;
            } else if (c == '/' && peek(1) == '/') {
                at = std::min(text.find('\n', at), text.size());
            } else if (c == '/' && peek(1) == '*' && text.find("*/", at + 2) != std::string::npos) {
                at = text.find("*/", at + 2) + 2;
            } else {
                return;
            }
        }
    }

    TokenKind scan() {
        if (at == text.size())
            return TokenKind::End;
        const char c = peek();
        if (isDecimalDigit(c) || (c == '.' && isDecimalDigit(peek(1))))
            return scanNumber();
        if (c == 'R' && peek(1) == '"' && scanRawString())
            return TokenKind::String;
        if (isWordCharacter(c)) {
            while (isWordCharacter(peek()))
                ++at;
            return TokenKind::Identifier;
        }
        if (c == '/' && peek(1) == '*') { // A comment that never ends.
            text.resize(at + 2);
            at += 2;
            return TokenKind::Stray;
        }
        return c == '"' || c == '\'' ? scanQuoted(c) : scanPunctuator();
    }

    TokenKind scanNumber() {
        for (++at;; ++at) {
            const char c = peek();
            const char before = text[at - 1];
            const bool exponent = before == 'e' || before == 'E' || before == 'p' || before == 'P';
            if (!isWordCharacter(c) && c != '.' && !(exponent && (c == '+' || c == '-')) &&
                !(c == '\'' && isWordCharacter(peek(1))))
                return TokenKind::Number;
        }
    }

    bool scanRawString() {
        constexpr std::size_t kLongestDelimiter = 16;
        const std::string head = text.substr(at + 2, kLongestDelimiter + 1);
        const std::size_t open = head.find('(');
        if (open == std::string::npos)
            return false;
        const std::string closing = ")" + head.substr(0, open) + "\"";
        at = std::min(text.find(closing, at), text.size() - closing.size()) + closing.size();
        return true;
    }

    TokenKind scanQuoted(char quote) {
        for (++at; at < text.size() && text[at] != '\n'; ++at) {
            if (text[at] == '\\' && at + 1 < text.size()) {
                ++at;
            } else if (text[at] == quote) {
                ++at;
                return quote == '"' ? TokenKind::String : TokenKind::Character;
            }
        }
        return TokenKind::Stray;
    }

    TokenKind scanPunctuator() {
        const std::string_view rest = std::string_view(text).substr(at);
        if (std::string_view("<>.-:+=!&|*/%^#").find(rest[0]) != std::string_view::npos)
            for (const std::string_view punctuator : kLongPunctuators)
                if (rest[0] == punctuator[0] && peek(1) == punctuator[1] &&
                    rest.starts_with(punctuator)) {
                    at += punctuator.size();
                    return TokenKind::Punctuator;
                }
        ++at;
        if (std::string_view("()[]{}<>.,;:?~!+-*/%&|^=#").find(rest[0]) != std::string_view::npos)
            return TokenKind::Punctuator;
        while (isContinuationByte(peek()))
            ++at;
        return TokenKind::Stray;
    }

    std::string text; ///< With lines spliced and typography undone.
    std::vector<Piece> pieces;
    std::size_t piece = 0;
    std::size_t at = 0;
};

} // namespace

Tokens tokenize(std::string_view text, int file, int line, int column) {
    return Lexer(text, line, column).run(file);
}

std::string spell(std::span<const Token> tokens) {
    std::string text;
    for (const Token& token : tokens) {
        if (token.kind == TokenKind::End)
            break;
        const bool wouldJoin =
            !text.empty() && isWordCharacter(text.back()) && isWordCharacter(token.text[0]);
        if (!text.empty() && (token.spaceBefore || wouldJoin))
            text += ' ';
        text += token.text;
    }
    return text;
}

SourceRange spanning(const SourceRange& a, const SourceRange& b) {
    const auto begin = std::min(std::pair(a.line, a.column), std::pair(b.line, b.column));
    const auto end = std::max(std::pair(a.endLine, a.endColumn), std::pair(b.endLine, b.endColumn));
    return {begin.first, begin.second, end.first, end.second};
}

std::string_view textAt(std::string_view text, const SourceRange& range) {
    int line = 1;
    std::size_t lineStart = 0;
    const auto offsetOf = [&](int wantedLine, int column) {
        for (; line < wantedLine && lineStart < text.size(); ++line)
            lineStart = std::min(text.find('\n', lineStart), text.size() - 1) + 1;
        return std::min(lineStart + std::max(column, 1) - 1, text.size());
    };
    const std::size_t begin = offsetOf(range.line, range.column);
    return text.substr(begin, std::max(offsetOf(range.endLine, range.endColumn), begin) - begin);
}

const Token* closingBracket(const Token* opening) {
    int depth = 0;
    const Token* token = opening;
    for (; token->kind != TokenKind::End; ++token) {
        if (token->kind != TokenKind::Punctuator)
            continue;
        const char c = token->text[0];
        if (c == '(' || c == '[' || c == '{')
            ++depth;
        else if ((c == ')' || c == ']' || c == '}') && --depth <= 0)
            break;
    }
    return token;
}

bool isKeyword(std::string_view word) {
    // clang-format off
    static const std::unordered_set<std::string_view> keywords{
        "alignas", "alignof", "asm", "auto", "bool", "break", "case", "catch", "char", "class",
        "const", "const_cast", "constexpr", "continue", "decltype", "default", "delete", "do",
        "double", "dynamic_cast", "else", "enum", "explicit", "extern", "false", "float", "for",
        "friend", "goto", "if", "inline", "int", "long", "mutable", "namespace", "new", "noexcept",
        "nullptr", "operator", "private", "protected", "public", "register", "reinterpret_cast",
        "return", "short", "signed", "sizeof", "static", "static_assert", "static_cast", "struct",
        "switch", "template", "this", "throw", "true", "try", "typedef", "typename", "union",
        "unsigned", "using", "virtual", "void", "volatile", "while",
        "__align__", "__alignof__", "__asm", "__asm__", "__attribute__", "__cluster_dims__",
        "__constant__", "__declspec", "__device__", "__forceinline__", "__global__",
        "__grid_constant__", "__host__", "__inline", "__inline__", "__launch_bounds__",
        "__managed__", "__maxnreg__", "__noinline__", "__restrict", "__restrict__", "__shared__",
        "__volatile__"};
    // clang-format on
    return keywords.contains(word);
}

} // namespace warpscope::source
