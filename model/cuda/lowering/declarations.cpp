#include "model/cuda/lowering/declarations.h"

#include "model/cuda/lowering/choices.h"
#include "model/cuda/lowering/constants.h"
#include "model/cuda/lowering/conversions.h"
#include "model/cuda/lowering/expressions.h"
#include "model/cuda/lowering/initialisers.h"
#include "model/cuda/lowering/names.h"
#include "model/cuda/lowering/objects.h"
#include "model/cuda/lowering/overloads.h"
#include "model/cuda/lowering/storage.h"
#include "model/cuda/lowering/type_resolution.h"
#include "model/cuda/lowering/variables.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

namespace warpscope::source {
namespace {

/// Registers start at zero here, which would let a sum that is never set pass an assignment.
bool startsAsNan(const Context& c, const Value& object) {
    return object.kind == Value::Kind::Registers && object.type.isScalar() &&
           ir::isFloat(object.type.scalar) &&
           std::ranges::count(c.unit.directives, "reference", &Directive::name) != 0;
}

void addFunction(Context& c, Scope& scope, const std::string& name, Function function) {
    Symbol& symbol = scope.symbols[name];
    symbol.kind = Symbol::Kind::Functions;
    function.prototype = &function.syntax();
    for (const Function* earlier : symbol.functions)
        if (earlier->syntax().body == nullptr && !earlier->syntax().isDefaulted &&
            earlier->syntax().parameters.size() == function.syntax().parameters.size()) {
            function.prototype = earlier->prototype;
            function.owner = earlier->owner;
        }
    symbol.functions.push_back(&c.names.functions.emplace_back(function));
}

std::string memberName(const Declarator& declarator) {
    return declarator.function->isConstructor ? kConstructorName
                                              : std::string(unqualified(declarator.name.text));
}

void declareFunction(Context& c, const Declaration& declaration, const Declarator& declarator) {
    const std::string& name = declarator.name.text;
    const std::string_view word = unqualified(name);
    Scope* home = c.scope;
    if (word != name) {
        const Symbol* outer =
            lookup(c, std::string_view(name).substr(0, name.size() - word.size() - 2));
        if (outer == nullptr || outer->scope == nullptr)
            fail(c, *declarator.name.token, inQuotes(name) + " belongs to no struct or namespace.");
        home = outer->scope;
    }
    addFunction(c, *home, memberName(declarator), {&declaration, &declarator, home});
}

void requireNewName(Context& c, const Name& name) {
    if (c.frame != nullptr && c.scope->symbols.contains(name.text))
        fail(c, *name.token, inQuotes(name.text) + " is declared already in this scope.");
}

/// The one value in `T x = v`, `T x(v)` or `T x{v}`.
const Expr& soleInitialiser(Context& c, const Declarator& declarator) {
    const Expr* initialiser = declarator.initialiser;
    if (initialiser == nullptr)
        fail(c, *declarator.name.token, inQuotes(declarator.name.text) + " needs an initialiser.");
    return initialiser->kind == Expr::Kind::List && initialiser->operands.size() == 1
               ? *initialiser->operands[0]
               : *initialiser;
}

/// A const variable whose value is known becomes that value, so that it can size an array.
void declareLocal(Context& c, const Declarator& declarator, const CType& type, CodePosition start,
                  const std::function<void(const Value&)>& initialiseObject) {
    const Token& name = *declarator.name.token;
    requireComplete(c, type, name);
    const Value object = makeObject(c, type, &declarator, spanOf(name), &name);
    initialiseObject(object);
    std::optional<Value> known;
    if (type.isConst && !type.isVolatile && object.kind == Value::Kind::Registers)
        known = tryConstant(c, start, read(c, object));
    if (known)
        known->type = type;
    declareValue(c, name.text, known.value_or(object));
}

void declareDeduced(Context& c, const Declarator& declarator, const Value& value,
                    CodePosition start) {
    const CType type = resolveType(c, *declarator.type, &value);
    if (type.isReference)
        declareValue(c, declarator.name.text, bindReference(c, value, type));
    else
        declareLocal(c, declarator, type, start,
                     [&](const Value& object) { write(c, object, convert(c, value, type)); });
}

/// In a snippet, `double* a;` is a global buffer, and `int n;` is an input unless it is assigned.
std::optional<Value> snippetDefault(Context& c, const Declarator& declarator, const CType& type) {
    const auto use = c.unknowns.snippetNames.find(declarator.name.text);
    if (use == c.unknowns.snippetNames.end() || c.frame->depth != 0 ||
        declarator.initialiser != nullptr)
        return std::nullopt;
    if (type.isPointer())
        return Value::of(type, snippetBuffer(c, declarator, *type.element),
                         spanOf(*declarator.name.token));
    if (type.isInteger() && !use->second.assigned)
        return convert(c, snippetInput(c, *declarator.name.token), type);
    return std::nullopt;
}

void declareAutomatic(Context& c, const Declarator& declarator, const std::optional<CType>& type) {
    const CodePosition start = c.code.position();
    if (!type || type->isReference) {
        const auto lowering = isWritableReference(*declarator.type) ? lowerObject : lower;
        declareDeduced(c, declarator, lowering(c, soleInitialiser(c, declarator)), start);
        return;
    }
    const std::optional<Value> assumed = snippetDefault(c, declarator, *type);
    declareLocal(c, declarator, *type, start, [&](const Value& object) {
        if (assumed)
            write(c, object, *assumed);
        else if (declarator.initialiser == nullptr && startsAsNan(c, object))
            write(c, object,
                  Value::of(object.type, Operand::constant(~std::uint64_t{0}), object.span));
        else
            initialise(c, object, declarator.initialiser);
    });
}

void declareShared(Context& c, const Declaration& declaration, const Declarator& declarator,
                   const CType& type) {
    if (c.frame != nullptr)
        declareValue(c, declarator.name.text, sharedVariable(c, declaration, declarator, type));
    else
        c.scope->symbols[declarator.name.text] = {.kind = Symbol::Kind::FileShared,
                                                  .value = {.type = type},
                                                  .declaration = &declaration,
                                                  .declarator = &declarator};
}

void declareVariable(Context& c, const Declaration& declaration, const Declarator& declarator,
                     std::optional<CType> type) {
    const Name& name = declarator.name;
    requireNewName(c, name);
    if (type)
        type = withQualifiers(completedBy(c, *type, declarator.initialiser),
                              declaration.isConstexpr, false);
    const bool isArray = type && type->isArray();
    const bool lasting = c.frame == nullptr || declaration.isStatic || declaration.isExtern ||
                         declaration.space || declaration.onDevice;
    const bool deviceMemory =
        declaration.space || declaration.onDevice || (c.frame != nullptr && type && !type->isConst);
    const bool folds =
        type && type->isConst && !declaration.space && declarator.initialiser != nullptr;
    if (type && declaration.space == Space::Shared) {
        declareShared(c, declaration, declarator, *type);
    } else if (!lasting && (!declaration.isConstexpr || isArray)) {
        declareAutomatic(c, declarator, type);
    } else if (type && lasting && (isArray || (deviceMemory && !folds))) {
        declareValue(c, name.text, staticVariable(c, declaration, declarator, *type));
    } else if (std::optional<Value> given =
                   c.frame == nullptr ? givenValue(c, name.text, *name.token) : std::nullopt;
               given && type && type->isScalar() && !type->isConst) {
        declareValue(c, name.text, convert(c, *given, *type));
    } else if (declarator.initialiser != nullptr) {
        declareValue(c, name.text, constantVariable(c, declarator, type));
    } else if (!declaration.isExtern) {
        fail(c, *name.token,
             inQuotes(name.text) + " is a host variable without a known value. A kernel can use it "
                                   "only if it is __device__, __constant__ or const.");
    }
}

/// Its members are named as if they were variables of the enclosing scope.
void declareUnnamedUnion(Context& c, const Declaration& declaration, const CType& type) {
    if (declaration.space || declaration.isStatic)
        failUnsupported(c, *declaration.token, "A union without a name that is not a thread's own");
    const Value object = makeObject(c, type, &declaration, spanOf(*declaration.token));
    for (const auto& [name, symbol] : type.record->scope->symbols)
        if (const std::optional<Value> member = fieldNamed(c, object, name))
            declareValue(c, name, *member);
}

/// Nothing is laid out until an instance is named.
void declareClassTemplate(Context& c, const Declaration& declaration) {
    const Name& name = declaration.base->name;
    const Symbol symbol{Symbol::Kind::Template, {}, c.scope, {}, &declaration};
    if (name.hasArguments != declaration.templateParameters.empty())
        failUnsupported(c, *declaration.token, "A partial specialisation");
    if (c.scope->pending.contains(name.text + "::"))
        failUnsupported(c, *c.scope->pending.at(name.text + "::").front()->begin,
                        "A member of a class template that is defined outside it");
    if (!name.hasArguments) {
        if (declaration.base->kind != TypeSyntax::Kind::Named ||
            !c.scope->symbols.contains(name.text))
            c.scope->symbols[name.text] = symbol;
        return;
    }
    const auto general = c.scope->symbols.find(name.text);
    if (general == c.scope->symbols.end() || general->second.kind != Symbol::Kind::Template)
        failUnsupported(c, *name.token, "A specialisation apart from its template");
    // Those for types that only a library knows are never the ones in use.
    succeeds([&] {
        const std::string arguments = instantiateNamed(c, general->second, name).arguments;
        c.scope->symbols[name.text + arguments] = symbol;
    });
}

void declareDeclarators(Context& c, const Declaration& declaration) {
    const bool functions = !declaration.declarators.empty() && declaration.declarators[0].function;
    const bool forward = declaration.declarators.empty() && declaration.base != nullptr &&
                         declaration.base->kind == TypeSyntax::Kind::Named;
    if (!functions && declaration.base == nullptr)
        fail(c, *declaration.token, "This declaration lacks a type.");
    if (declaration.isTemplate && declaration.declarators.empty())
        return declareClassTemplate(c, declaration);
    std::optional<CType> base;
    if (!functions && !forward && !declaration.isTemplate && !mentionsAuto(*declaration.base))
        base = resolveType(c, *declaration.base);
    if (declaration.declarators.empty() && c.frame != nullptr && base && base->isRecord() &&
        base->record->isUnion && base->record->name.empty())
        declareUnnamedUnion(c, declaration, *base);
    for (const Declarator& declarator : declaration.declarators) {
        if (declarator.function) {
            declareFunction(c, declaration, declarator);
        } else if (declaration.isTemplate) {
            c.scope->symbols[declarator.name.text] = {
                Symbol::Kind::Template, {}, c.scope, {}, &declaration, &declarator};
        } else if (base && declaration.kind == Declaration::Kind::Alias) {
            if (base->isRecord() && base->record->name.empty())
                base->record->name = c.scope->path + declarator.name.text;
            declareType(
                c, declarator.name.text,
                alignedByTypedef(c, resolveDeclared(c, *declarator.type, *declaration.base, *base),
                                 declaration, declarator));
        } else {
            declareVariable(
                c, declaration, declarator,
                base ? std::optional(resolveDeclared(c, *declarator.type, *declaration.base, *base))
                     : std::nullopt);
        }
    }
}

void declareAlias(Context& c, const Declaration& declaration) {
    const Declarator& alias = declaration.declarators[0];
    if (declaration.isTemplate)
        c.scope->symbols[alias.name.text] = {Symbol::Kind::Template, {},    c.scope, {},
                                             &declaration,           &alias};
    else
        declareType(c, alias.name.text, resolveType(c, *alias.type));
}

/// A namespace that is not there, such as std, is passed over: what is used from it is reported.
void declareUsing(Context& c, const Declaration& declaration) {
    const Symbol* target = lookup(c, declaration.target.text);
    if (target == nullptr)
        return;
    if (declaration.kind == Declaration::Kind::UsingName)
        c.scope->symbols[std::string(unqualified(declaration.target.text))] = Symbol(*target);
    else if (declaration.kind == Declaration::Kind::NamespaceAlias)
        c.scope->symbols[declaration.declarators[0].name.text] = Symbol(*target);
    else if (target->scope != nullptr)
        c.scope->usedNamespaces.push_back(target->scope);
}

} // namespace

void declare(Context& c, const Declaration& declaration) {
    if (declaration.kind == Declaration::Kind::StaticAssert) {
        if (constantValue(c, *declaration.expr, CType::of(ir::Type::Bool), "A static_assert")
                .parts[0]
                .bits == 0)
            fail(c, declaration.expr->span,
                 "This static_assert fails" + (declaration.target.token != nullptr
                                                   ? ": " + inQuotes(declaration.target.token->text)
                                                   : "."));
    } else if (declaration.kind == Declaration::Kind::Alias && declaration.base == nullptr &&
               !declaration.declarators.empty() && declaration.declarators[0].type != nullptr) {
        declareAlias(c, declaration);
    } else if (declaration.kind == Declaration::Kind::Plain ||
               declaration.kind == Declaration::Kind::Alias) {
        declareDeclarators(c, declaration);
    } else {
        declareUsing(c, declaration);
    }
}

void declareMemberFunction(Context& c, Record& record, const Declaration& declaration) {
    for (const Declarator& declarator : declaration.declarators) {
        if (!declarator.function)
            failUnsupported(c, *declarator.name.token, "Declaring data and a function together");
        const bool hasThis = !declaration.isStatic && !declaration.isFriend;
        addFunction(c, declaration.isFriend ? *record.scope->parent : *record.scope,
                    memberName(declarator),
                    {&declaration, &declarator, record.scope, hasThis ? &record : nullptr});
    }
    record.needsConstruction = record.needsConstruction || hasConstructors(record);
}

void declareFromValue(Context& c, const Declarator& declarator, const Value& value) {
    declareDeduced(c, declarator, value, c.code.position());
}

Value constantVariable(Context& c, const Declarator& declarator, const std::optional<CType>& type) {
    const auto lowering = [&] {
        if (!type)
            return lower(c, soleInitialiser(c, declarator));
        requireComplete(c, *type, *declarator.name.token);
        Value object = makeObject(c, *type, &declarator, spanOf(*declarator.name.token));
        initialise(c, object, declarator.initialiser);
        return object;
    };
    Value value = constantValue(c, lowering, "The value of " + inQuotes(declarator.name.text));
    value.type.isConst = true;
    return value;
}

} // namespace warpscope::source
