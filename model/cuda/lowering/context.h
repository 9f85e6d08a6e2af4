#pragma once

// Lowering checks types, folds constants, inlines calls and emits IR in one walk over the syntax
// tree. This is the state that the walk carries.

#include "model/cuda/lowering/builder.h"
#include "model/cuda/lowering/types.h"
#include "model/cuda/preprocess/snippet.h"
#include "model/cuda/syntax/parser.h"

#include <set>
#include <utility>

namespace warpscope::source {

struct Value {
    enum class Kind {
        Temporary, ///< An operand per scalar part.
        Registers, ///< An object, with a register per scalar part.
        Memory,    ///< An object, whose only part is its address. Nothing has been loaded yet.
        List,      ///< {a, b}, which waits for the type that it initialises.
    };

    Kind kind = Kind::Temporary;
    CType type;
    std::vector<Operand> parts;
    Span span;                   ///< The expression, which names the site of an access.
    const void* owner = nullptr; ///< Of registers: the syntax that made the object.
    const Expr* list = nullptr;
    CacheOp cacheOp = CacheOp::Default;
    bool isChoice = false; ///< A copy of what a ?: chose, which a reference must not modify.

    static Value of(CType type, Operand operand, Span span) {
        return {Kind::Temporary, std::move(type), {operand}, span};
    }
    static Value of(ir::Type scalar, Operand operand, Span span) {
        return of(CType::of(scalar), operand, span);
    }
    static Value at(CType type, Operand address, Span span) {
        return {Kind::Memory, std::move(type), {address}, span};
    }
    static Value nothing(Span span) { return {Kind::Temporary, {}, {}, span}; }

    bool isObject() const { return kind == Kind::Registers || kind == Kind::Memory; }
    bool isConstant() const;
};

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
        Template, ///< An alias or a constexpr variable.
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
    const Token* culprit = nullptr; ///< The variable for want of which its value is not known.
};

struct Scope {
    Scope* parent = nullptr;
    std::string path; ///< "outer::inner::" for a namespace or struct.
    std::unordered_map<std::string, Symbol> symbols;
    /// The items that declare a name. They are parsed when the name is first looked up.
    std::unordered_map<std::string, std::vector<const Item*>> pending;
    std::vector<Scope*> usedNamespaces;
};

struct JumpTargets {
    ir::BlockId breakTo = 0;
    std::optional<ir::BlockId> continueTo; ///< A switch has none.
    RegionId region = 0;
    std::map<std::uint64_t, ir::BlockId> cases;
    std::optional<ir::BlockId> defaultCase;
    ir::Type selector = ir::Type::I32;
};

struct Label {
    ir::BlockId block = 0;
    const Token* mention = nullptr;
    bool defined = false;
};

/// A function while its body is inlined.
struct Frame {
    const Function* function = nullptr;
    std::string templateArguments;
    Frame* caller = nullptr;
    int depth = 0;
    Span call;         ///< The nearest call that a user wrote.
    SourceRange place; ///< The nearest call in the input.
    std::optional<Value> self;
    std::vector<Value> parameters;
    std::optional<CType> returnType; ///< Empty until a return statement settles `auto`.
    std::optional<Value> result;
    RegionId region = 0;
    ir::BlockId entry = 0;
    ir::BlockId exit = 0;
    std::vector<JumpTargets> jumps;
    std::map<std::string, Label> labels;

    ir::Reg firstRegister = 0; ///< It says which recursive call to return to.
    std::vector<ir::BlockId> resumptions;
    std::size_t objectsInMemoryBefore = 0;
};

/// An array whose place is settled once its kernel is complete.
struct Placement {
    ir::ArrayId array = 0;
    std::uint64_t alignment = 1;
    const Token* name = nullptr; ///< Null for a temporary.
    bool staysInMemory = false;
};

/// What outlives one attempt at lowering a kernel.
struct KernelStorage {
    /// The objects that cannot live in registers. Finding a new one asks for another attempt.
    std::set<const void*> addressed;
    bool tryAgain = false;
    std::map<std::pair<const void*, std::string>, ir::ArrayId> arrays; ///< By owner and type.
    std::vector<Placement> placements;
    std::size_t objectsInMemory = 0;
    /// The arrays that start as a kernel's parameter, but need a copy for each thread.
    std::set<ir::ArrayId> copiedParameters;
};

struct RandomSource {
    Operand index;
    std::uint64_t seed = 0;
    bool real = false;
};

struct Context {
    explicit Context(SourceUnit& unit);

    Scope& newScope(Scope* parent) { return scopes.emplace_back(Scope{parent}); }
    Parser parserAt(const Token* start, std::span<const ScopedName> visibleNames = {}) {
        return {unit, forest, fileNames, start, visibleNames};
    }
    /// Keeps tokens alive for as long as the syntax that points into them.
    const Token* keep(Tokens tokens) { return keptTokens.emplace_back(std::move(tokens)).data(); }
    /// Forgets the code so far.
    void restartCode();

    SourceUnit& unit;
    Forest forest;
    FileNames fileNames;
    std::deque<Tokens> keptTokens;
    std::deque<Scope> scopes;
    std::deque<Record> records;
    std::deque<Function> functions;
    std::set<const Item*> declaredItems;
    std::map<std::string, NameUse> snippetNames;
    std::vector<std::vector<std::size_t>> lineStarts; ///< By file, when first needed.
    Scope* preludeScope = nullptr;
    Scope* fileScope = nullptr;
    Scope* bufferScope = nullptr;  ///< Where directives are evaluated.
    Scope* assumedScope = nullptr; ///< What the current attempt has assumed.

    std::vector<ir::Array> arrays;
    std::map<std::pair<const void*, std::string>, ir::ArrayId> staticArrays; ///< By owner and type.
    std::set<ir::ArrayId> constantTables; ///< Those that a constant expression may read.
    std::uint64_t constantBytes = 0;

    Builder code;
    std::map<std::tuple<const Token*, const Token*, Op, CacheOp, SourceRange>, std::uint32_t> sites;
    KernelStorage storage;
    Scope* scope = nullptr;
    Frame* frame = nullptr;
    const Frame* detachedFrom = nullptr; ///< Calls to it and its callers are not recursion.

    bool onHost = false;            ///< Nothing is assumed: an unknown name is just unknown.
    const Token* culprit = nullptr; ///< That of the unknown name that was met last.
    /// While a kernel is lowered, the errors that it has got past.
    std::optional<std::vector<InputError>> errors;
    std::int64_t blockWidth = 32;
    /// While this is set, the unknown names that it collects become further parameters of the
    /// kernel, so that their uses can be studied before they get values.
    std::optional<std::vector<const Token*>> openNames;
    std::optional<RandomSource> random;
    int depth = 0;
    std::size_t steps = 0;
};

/// Gives a variable another value while it lives.
template <typename T>
class Override {
public:
    Override(T& variable, std::type_identity_t<T> value)
        : variable(variable), saved(std::exchange(variable, std::move(value))) {}
    Override(const Override&) = delete;
    Override& operator=(const Override&) = delete;
    ~Override() { variable = std::move(saved); }

private:
    T& variable;
    T saved;
};

/// While it lives, code goes to blocks that nothing jumps to.
class Detached {
public:
    explicit Detached(Context& c)
        : block(c.code.block, c.code.newBlock()), region(c.code.region, c.code.region),
          frame(c.detachedFrom, c.frame) {}

private:
    Override<ir::BlockId> block;
    Override<RegionId> region;
    Override<const Frame*> frame;
};

/// One level of the walk. It enforces the limits on depth and work.
class Step {
public:
    Step(Context& c, const Token& at);

private:
    DepthGuard guard;
};

[[noreturn]] void fail(const Context& c, const Token& at, const std::string& message,
                       InputError::Kind kind = InputError::Kind::Invalid);
[[noreturn]] void fail(const Context& c, Span at, const std::string& message);
[[noreturn]] void failAsUndeclared(const Context& c, const Token& at, const std::string& message);
[[noreturn]] void failUnsupported(const Context& c, const Token& at, const std::string& what);
/// Adds to the kernel's errors, unless they have it already.
void keepError(Context& c, const InputError& error);

/// Calls `action`, and says whether it ended without an InputError. Limits are still thrown.
template <typename Action>
bool succeeds(Action action) {
    try {
        action();
        return true;
    } catch (const InputError& error) {
        if (error.kind == InputError::Kind::Limit)
            throw;
        return false;
    }
}

inline Span spanOf(const Token& token) {
    return {&token, &token};
}
/// Where the input has these tokens, or the call that leads to them.
SourceRange placeOf(const Context& c, Span span);
/// The tokens as the user wrote them.
std::string textOf(Context& c, Span span);

} // namespace warpscope::source
