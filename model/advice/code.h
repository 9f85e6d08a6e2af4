#pragma once

// The user's text as raw tokens, with just enough structure to rewrite it: brackets, functions and
// declarations. Nothing is preprocessed or typed, so it also serves for C++ that only NVRTC
// compiles. It may misread unusual code, which is why even a rewrite that is right by its
// construction has its results compared.

#include "model/tokens/lexer.h"

#include <map>
#include <optional>

namespace warpscope::advice {

/// Indices of tokens. The end is exclusive.
struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;

    bool empty() const { return begin >= end; }
    bool contains(std::size_t token) const { return token >= begin && token < end; }
};

struct Function {
    std::size_t name = 0;
    Span whole;
    std::vector<Span> parameters;
    bool kernel = false;
};

struct Macro {
    std::size_t name = 0;
    std::vector<Span> parameters;
    Span body;
};

/// `struct Name {...}` or `typedef struct {...} Name`, and the same for a class or a union.
struct Record {
    std::size_t keyword = 0;
    std::size_t name = 0;
    Span braces; ///< With both of them.
};

/// One declarator of a variable, a member or a parameter.
struct Declaration {
    std::size_t name = 0;
    Span type;       ///< With its qualifiers, up to the first declarator of the statement.
    Span declarator; ///< From its `*` or name to the end of its initialiser.
    std::vector<Span> extents;
    Span initialiser;
    Span scope;
    bool pointer = false;
    bool parameter = false;

    /// How many subscripts reach an element.
    std::size_t rank() const { return extents.size() + (pointer ? 1 : 0); }
};

class Code {
public:
    explicit Code(std::string text);

    const std::string& text() const { return text_; }
    std::size_t size() const { return tokens_.size() - 1; }
    /// Any index is allowed: outside the text it gives the End token.
    const source::Token& operator[](std::size_t token) const;
    std::size_t beginOf(std::size_t token) const;
    std::size_t endOf(std::size_t token) const;
    std::string textOf(Span span) const;
    /// Without regard to spaces and comments, for telling whether two expressions are the same.
    std::string spellingOf(Span span) const;
    /// In parentheses, unless it is a name, a number or bracketed already.
    std::string operandOf(Span span) const;
    bool mentions(Span span, std::string_view word) const;
    bool mentions(std::string_view word) const { return mentions({0, size()}, word); }
    bool mentionsAnyOf(Span span, std::initializer_list<std::string_view> words) const;
    /// The wanted name, or a numbered one if that is taken.
    std::string freshName(const std::string& wanted) const;

    /// The bracket that opens or closes this one, or size().
    std::size_t partner(std::size_t bracket) const;
    /// The bracket that opened around a token, or size().
    std::size_t enclosing(std::size_t token) const;
    /// The parts between the commas of a bracketed list.
    std::vector<Span> listAfter(std::size_t opening) const;
    /// The contents of the `[...]` that follow a token.
    std::vector<Span> subscriptsAfter(std::size_t token) const;
    /// The next of these tokens that no further bracket encloses, or the bracket that closes.
    std::size_t nextOutside(std::size_t token, std::initializer_list<std::string_view> stops) const;
    /// Those of a range, or of its whole line if it has no width.
    Span tokensIn(const SourceRange& range) const;
    bool inDirective(std::size_t token) const;

    const std::vector<Function>& functions() const { return functions_; }
    const Function* functionAround(std::size_t token) const;
    /// With both braces.
    Span bodyOf(const Function& function) const {
        return {partner(function.whole.end - 1), function.whole.end};
    }
    const std::vector<Macro>& macros() const { return macros_; }
    const Macro* macroAround(std::size_t token) const;
    const Macro* macroNamed(std::string_view name) const;
    const std::vector<Record>& records() const { return records_; }
    const Record* recordNamed(std::string_view name) const;
    const std::vector<Declaration>& declarations() const { return declarations_; }
    /// What a name refers to where it stands. Null if nothing declares it.
    const Declaration* declarationOf(std::size_t name) const;
    /// What a name would refer to in the place of some token.
    const Declaration* declarationAt(std::string_view name, std::size_t place) const;

private:
    void pairBrackets();
    void findFunctions();
    void findMacros();
    void findRecords();
    void findDeclarations();
    std::size_t afterType(std::size_t start) const;
    std::optional<Declaration> declaratorAt(std::size_t start) const;
    void readDeclaration(std::size_t start, Span scope, bool parameter);

    std::string text_;
    source::Tokens tokens_;
    std::vector<std::size_t> lineStarts_;
    std::vector<std::size_t> partners_;
    std::vector<std::size_t> enclosing_;
    std::vector<bool> inDirective_;
    std::vector<Function> functions_;
    std::vector<Macro> macros_;
    std::map<std::string, std::size_t, std::less<>> macroNumbers_;
    std::vector<Record> records_;
    std::vector<Declaration> declarations_;
};

bool isMacroParameter(const Code& code, std::size_t token);
/// The size of the scalar or vector type that some tokens name.
std::optional<std::uint64_t> bytesOfType(const Code& code, Span type);

} // namespace warpscope::advice
