#include "model/ptx/syntax/scanner.h"

#include "model/base/ascii.h"
#include "model/base/characters.h"
#include "model/base/wording.h"

#include <fmt/format.h>

namespace warpscope::ptx {

Scanner::Scanner(std::string_view text) : rest(text) {
    ahead = scan();
}

Token Scanner::take() {
    const Token taken = ahead;
    lastLine = taken.range.line;
    ahead = scan();
    return taken;
}

bool Scanner::accept(std::string_view spelling) {
    if (!at(spelling))
        return false;
    take();
    return true;
}

Token Scanner::expect(std::string_view spelling) {
    if (!at(spelling))
        throw expected(fmt::format("'{}'", spelling));
    return take();
}

Token Scanner::expect(Token::Kind kind, std::string_view what) {
    if (!at(kind))
        throw expected(what);
    return take();
}

void Scanner::skipPast(std::string_view closer) {
    while (!at(closer) && !at(Token::Kind::End))
        take();
    expect(closer);
}

void Scanner::skipLine() {
    while (onSameLine())
        take();
}

InputError Scanner::expected(std::string_view what) const {
    const std::string found = at(Token::Kind::End)
                                  ? "the end of the file"
                                  : fmt::format("'{}'", clipped(printable(ahead.text), 40));
    return InputError(fmt::format("expected {} in the PTX, found {}", what, found), ahead.range);
}

void Scanner::advance(std::size_t bytes) {
    const std::string_view passed = rest.substr(0, bytes);
    for (const char c : passed) {
        line += c == '\n' ? 1 : 0;
        column = c == '\n' ? 1 : column + 1;
    }
    rest.remove_prefix(passed.size());
}

void Scanner::skipBlanks() {
    while (true) {
        advance(rest.find_first_not_of(" \t\r\n\f"));
        if (rest.starts_with("//")) {
            advance(rest.find('\n'));
        } else if (rest.starts_with("/*")) {
            const std::size_t end = rest.find("*/", 2);
            if (end == std::string_view::npos)
                throw InputError("this comment never ends", {line, column, line, column + 2});
            advance(end + 2);
        } else {
            return;
        }
    }
}

std::size_t Scanner::wordEnd(std::size_t from, bool dotted) const {
    std::size_t end = from;
    while (end < rest.size()) {
        if (isWordCharacter(rest[end]) || (dotted && rest[end] == '.'))
            ++end;
        else if (rest.substr(end, 2) == "::")
            end += 2;
        else
            break;
    }
    return end;
}

std::size_t Scanner::numberEnd() const {
    const std::size_t end = wordEnd(0, true);
    const bool decimal = rest.substr(0, end - 1).find_first_not_of("0123456789.") == rest.npos;
    const bool signedExponent = decimal && (rest[end - 1] == 'e' || rest[end - 1] == 'E') &&
                                end < rest.size() && (rest[end] == '+' || rest[end] == '-');
    return signedExponent ? wordEnd(end + 1, false) : end;
}

std::size_t Scanner::stringEnd() const {
    const std::size_t end = rest.find_first_of("\"\n", 1);
    if (end == std::string_view::npos || rest[end] != '"')
        throw InputError("this string never ends", {line, column, line, column + 1});
    return end + 1;
}

Token Scanner::scan() {
    skipBlanks();
    Token token{Token::Kind::End, {}, {line, column, line, column}};
    if (rest.empty())
        return token;
    const char first = rest[0];
    const char second = rest.size() > 1 ? rest[1] : ' ';
    std::size_t length = 1;
    token.kind = Token::Kind::Sign;
    if (isDecimalDigit(first) || (first == '.' && isDecimalDigit(second))) {
        token.kind = Token::Kind::Number;
        length = numberEnd();
    } else if (isWordCharacter(first) || (first == '%' && isWordCharacter(second))) {
        token.kind = Token::Kind::Name;
        length = wordEnd(1, true);
    } else if (first == '.' && isWordCharacter(second)) {
        token.kind = Token::Kind::Directive;
        length = wordEnd(1, false);
    } else if (first == '"') {
        token.kind = Token::Kind::String;
        length = stringEnd();
    } else if ((first == '<' || first == '>') && second == first) {
        length = 2;
    }
    token.text = rest.substr(0, length);
    advance(length);
    token.range.endColumn = column;
    return token;
}

} // namespace warpscope::ptx
