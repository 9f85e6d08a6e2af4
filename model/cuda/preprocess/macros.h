#pragma once

#include "model/tokens/lexer.h"

#include <unordered_map>

namespace warpscope::source {

struct SourceUnit;

/// The macro table, and expansion by the C standard's rules.
class Macros {
public:
    explicit Macros(const SourceUnit& unit) : unit(unit) {}

    /// From the tokens after "#define", of which there is at least one.
    void define(std::span<const Token> line);
    void define(const std::string& name, std::string_view body);
    void undefine(const std::string& name) { table.erase(name); }
    bool isDefined(const std::string& name) const { return table.contains(name); }
    bool wasUsed(const std::string& name) const;

    /// Appends the expansion of `input` to `output`.
    void expand(std::span<const Token> input, Tokens& output);

private:
    struct Macro {
        bool takesArguments = false;
        bool variadic = false;
        std::vector<std::string> parameters;
        Tokens body;
        bool expanding = false;
        bool used = false;
    };
    class Reader;
    struct Use;

    std::size_t readParameters(Macro& macro, std::span<const Token> line) const;
    void readArguments(Reader& reader, Use& use);
    Tokens substitute(Use& use);
    Tokens replacementOf(Use& use, std::size_t& at, bool raw);
    void paste(Token& left, const Token& right, const Use& use) const;
    void charge(std::size_t tokens, const Token& at);

    const SourceUnit& unit;
    std::unordered_map<std::string, Macro> table;
    std::size_t producedTokens = 0;
    int depth = 0;
};

} // namespace warpscope::source
