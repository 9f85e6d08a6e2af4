#pragma once

// What is known of host code's variables at one point of it. A variable is a constant, a struct
// that is known in part, or unknown, and then it names the variable that is to blame.

#include "model/cuda/lowering/context.h"

#include <functional>

namespace warpscope::source {

class HostVariables {
public:
    using ValueSource = std::function<std::optional<Value>(const std::optional<CType>&)>;

    /// Starts with the variables at file scope, as they are initialised.
    explicit HostVariables(Context& c);

    /// Makes the scope of a function's parameters the current one.
    void enter(const Item& function);

    Parser parserAt(const Token* start);
    /// One of the host's own variables, unless -D or a guess has settled it.
    Symbol* find(const std::string& name) const;
    std::optional<Value> valueOf(const Expr& expr);
    std::optional<std::int64_t> integerAt(const Token* start);

    /// Declares a variable in the current scope. A value from -D wins over the program's own.
    void bind(const Token& name, const TypeSyntax& syntax, const ValueSource& source);
    /// Follows a declaration or an assignment. What any other statement assigns becomes unknown.
    void follow(const Token* at, const Token* end);
    void forgetAssigned(const Token* at, const Token* end);
    /// Gives an integer variable, or one member of a struct, the value that a call stores there.
    void store(const std::string& name, const std::string& member, std::int64_t value);

    /// Only those that change how code parses.
    std::vector<ScopedName> names;

private:
    void declareOnHost(const Declaration& declaration);
    bool assign(const Expr& expr);
    void forgetParts(std::span<Operand> parts);
    void forget(Symbol& variable, const Token* mention);

    Context& c;
    Scope& globals;
};

} // namespace warpscope::source
