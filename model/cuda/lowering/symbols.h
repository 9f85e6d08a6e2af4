#pragma once

// What the names in the source stand for.

#include "model/cuda/lowering/value.h"
#include "model/cuda/preprocess/items.h"

#include <deque>
#include <set>
#include <unordered_map>

namespace warpscope::source {

struct Function {
    const Declaration* declaration = nullptr;
    const Declarator* declarator = nullptr;
    Scope* scope = nullptr;
    const Record* owner = nullptr;             ///< Set if it has a `this`.
    const FunctionSyntax* prototype = nullptr; ///< Where its default arguments are.
    mutable const Stmt* body = nullptr;

    const FunctionSyntax& syntax() const { return *declarator->function; }
};

struct Symbol {
    enum class Kind {
        Variable,
        FileShared, ///< A __shared__ variable outside functions, which each kernel places anew.
        Field,
        Type,
        Template, ///< An alias, a constexpr variable, or a struct, which has no declarator.
        Functions,
        Namespace,
        Unknown, ///< A variable whose declaration failed.
    };

    Kind kind = Kind::Variable;
    Value value; ///< For a type, only `value.type` counts.
    Scope* scope = nullptr;
    std::vector<const Function*> functions;
    const Declaration* declaration = nullptr;
    const Declarator* declarator = nullptr;
    std::shared_ptr<const InputError> failure; ///< Why one of the overloads is missing.
    const Token* unknownName = nullptr;        ///< The undeclared name that its value depends on.
};

struct Scope {
    Scope* parent = nullptr;
    std::string path; ///< "outer::inner::" for a namespace or struct.
    std::unordered_map<std::string, Symbol> symbols;
    /// The items that declare a name. They are parsed when the name is first looked up.
    std::unordered_map<std::string, std::vector<const Item*>> pending;
    std::vector<Scope*> usedNamespaces;
};

/// Owns all that has been declared. Nothing in it ever moves.
struct SymbolTable {
    Scope& newScope(Scope* parent) { return scopes.emplace_back(Scope{parent}); }

    std::deque<Scope> scopes;
    std::deque<Record> records;
    std::deque<Function> functions;
    std::set<const Item*> declaredItems;
    Scope* preludeScope = &newScope(nullptr); ///< What CUDA's headers declare.
    Scope* fileScope = &newScope(preludeScope);
    Scope* bufferScope = &newScope(fileScope); ///< Where directives are evaluated.
};

} // namespace warpscope::source
