#pragma once

#include "model/ptx/code/module.h"
#include "model/ptx/syntax/scanner.h"

#include <unordered_map>

namespace warpscope::ptx {

/// Of braces, brackets and parentheses.
inline constexpr std::size_t kMaxNesting = 200;
inline constexpr std::size_t kMaxValues = 4'000'000;

/// The registers and variables in scope. `.reg .b32 %r<900>` costs nothing until they are used.
class Names {
public:
    void enter(const SourceRange& range);
    void leave() { scopes.pop_back(); }
    std::size_t depth() const { return scopes.size(); }

    void declare(std::string_view name, Value value);
    void declareNumbered(std::string_view prefix, std::uint64_t count, DataType type, int elements);
    /// A vector register, and a .b128 one, is a list of plain ones.
    Value newRegister(DataType type, int elements);
    std::optional<Value> find(std::string_view name);

    /// Counts values that the module will hold, since a short text can stand for many.
    void countValues(std::size_t more, const SourceRange& range);

    std::vector<Register> registers; ///< Of the function that is being read.

private:
    struct Numbered {
        std::uint64_t count = 0;
        DataType type;
        int elements = 1;
    };
    struct Scope {
        std::unordered_map<std::string_view, Value> values;
        std::unordered_map<std::string_view, Numbered> numbered;
    };

    std::vector<Scope> scopes{1};
    std::size_t values = 0;
};

/// Reads a register, a name, a constant expression, a list or an address.
Value readOperand(Scanner& scanner, Names& names);
std::uint64_t readInteger(Scanner& scanner);
/// The bits of a number as an operand of the type.
std::uint64_t literalBits(const Value& number, ir::Type type);

} // namespace warpscope::ptx
