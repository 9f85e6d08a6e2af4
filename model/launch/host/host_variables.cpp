#include "model/launch/host/host_variables.h"

#include "model/cuda/lowering/arithmetic.h"
#include "model/cuda/lowering/constants.h"
#include "model/cuda/lowering/conversions.h"
#include "model/cuda/lowering/declarations.h"
#include "model/cuda/lowering/expressions.h"
#include "model/cuda/lowering/names.h"
#include "model/cuda/lowering/objects.h"
#include "model/cuda/lowering/overloads.h"
#include "model/cuda/lowering/type_resolution.h"
#include "model/tokens/token_patterns.h"
#include "model/tokens/words.h"

namespace warpscope::source {
namespace {

/// Empty if the variable is not a struct with that member.
std::span<Operand> partsOfMember(Symbol& variable, const std::string& member) {
    Value& value = variable.value;
    if (variable.kind == Symbol::Kind::Variable && value.type.isRecord() && !holdsUnion(value.type))
        for (const Field& field : value.type.record->fields)
            if (field.name == member)
                return std::span(value.parts).subspan(field.firstScalar, scalarCountOf(field.type));
    return {};
}

bool isAssignedAt(const Token* name) {
    const Token& next = name[1].is(".") && isName(name[2]) ? name[3] : name[1];
    const bool declared = isTypeKeyword(name[-1]) || isName(name[-1]) || name[-1].is(".");
    return !declared &&
           (isAssignmentSign(next.text) || isOneOf(next.text, {"++", "--"}) ||
            isOneOf(name[-1].text, {"++", "--"}) || (name[-1].is(">>") && name[-2].is("cin")) ||
            (name[-1].is("&") && isOneOf(name[-2].text, {"(", ","})));
}

bool declaresHostVariables(const Item& item) {
    return item.kind == Item::Kind::Data && !item.onDevice && !item.isTemplate &&
           item.scope.empty() && item.typeNames.empty() && !item.valueNames.empty() &&
           std::none_of(item.begin, item.end, [](const Token& token) {
               return isOneOf(token.text, {"const", "enum", "extern"});
           });
}

} // namespace

HostVariables::HostVariables(Context& c) : c(c), globals(c.newScope(c.fileScope)) {
    constexpr std::size_t kMostGlobals = 256;
    const Override scope(c.scope, &globals);
    for (const Item& item : c.unit.items)
        if (declaresHostVariables(item) && globals.symbols.size() < kMostGlobals)
            follow(item.begin, item.begin);
}

void HostVariables::enter(const Item& function) {
    names.clear();
    c.scope = &c.newScope(function.scope.empty() ? &globals : &scopeOfItem(c, function));
}

Parser HostVariables::parserAt(const Token* start) {
    constexpr std::size_t kMostNames = 256;
    return c.parserAt(start, std::span(names).first(std::min(names.size(), kMostNames)));
}

Symbol* HostVariables::find(const std::string& name) const {
    if (c.unit.inputs.given().contains(name) || c.guesses.contains(name))
        return nullptr;
    for (Scope* scope = c.scope; scope != c.fileScope && scope->path.empty(); scope = scope->parent)
        if (const auto found = scope->symbols.find(name); found != scope->symbols.end())
            return &found->second;
    return nullptr;
}

std::optional<Value> HostVariables::valueOf(const Expr& expr) {
    const Symbol* variable = expr.kind == Expr::Kind::Name ? find(expr.name.text) : nullptr;
    if (variable != nullptr && variable->kind == Symbol::Kind::Variable &&
        variable->value.type.isRecord()) {
        c.culprit = variable->culprit;
        return variable->value;
    }
    std::optional<Value> value;
    succeeds([&] {
        value = constantValue(
            c, [&] { return lower(c, expr); }, "A host value");
    });
    return value;
}

std::optional<std::int64_t> HostVariables::integerAt(const Token* start) {
    std::optional<Value> value;
    succeeds([&] { value = valueOf(*parserAt(start).initialiser()); });
    if (!value || !value->type.isInteger())
        return std::nullopt;
    return static_cast<std::int64_t>(ir::extend(value->type.scalar, value->parts[0].bits));
}

void HostVariables::bind(const Token& name, const TypeSyntax& syntax, const ValueSource& source) {
    Symbol symbol{Symbol::Kind::Unknown};
    c.culprit = nullptr;
    succeeds([&] {
        std::optional<CType> type;
        if (!mentionsAuto(syntax))
            symbol.value.type = *(type = decayed(resolveType(c, syntax)));
        if (type && type->isPointer())
            return;
        std::optional<Value> value = givenValue(c, name.text, name);
        if (!value)
            value = source(type);
        if (value && type && !sameType(value->type, *type))
            value = constantValue(
                c, [&] { return convert(c, *value, *type); }, "A host value");
        if (!value && type && type->isRecord() && !holdsUnion(*type)) {
            value = zeroOf(c, *type, spanOf(name));
            forgetParts(value->parts);
        }
        if (value)
            symbol = {Symbol::Kind::Variable, *value};
    });
    if (symbol.kind == Symbol::Kind::Unknown && c.culprit == nullptr &&
        (symbol.value.type.isInteger() || mentionsAuto(syntax)))
        c.culprit = &name;
    if (!symbol.value.isConstant() || symbol.kind == Symbol::Kind::Unknown)
        symbol.culprit = c.culprit;
    if (c.fileNames.isType.contains(name.text))
        names.emplace_back(name.text, false);
    c.scope->symbols[name.text] = std::move(symbol);
}

/// A register that nothing sets stands for an unknown member.
void HostVariables::forgetParts(std::span<Operand> parts) {
    for (Operand& part : parts)
        part = Operand::reg(c.code.newRegister());
}

void HostVariables::forget(Symbol& variable, const Token* mention) {
    const std::span<Operand> member =
        mention[1].is(".") ? partsOfMember(variable, mention[2].text) : std::span<Operand>{};
    forgetParts(member);
    if (member.empty())
        variable.kind = Symbol::Kind::Unknown;
    variable.culprit =
        c.culprit == nullptr && variable.value.type.isInteger() ? mention : c.culprit;
}

void HostVariables::forgetAssigned(const Token* at, const Token* end) {
    for (; at != end; ++at)
        if (Symbol* variable = isName(*at) && isAssignedAt(at) ? find(at->text) : nullptr)
            forget(*variable, at);
}

void HostVariables::store(const std::string& name, const std::string& member, std::int64_t value) {
    Symbol* variable = find(name);
    if (variable == nullptr)
        return;
    if (member.empty() && variable->value.type.isInteger())
        *variable = {
            Symbol::Kind::Variable,
            Value::of(variable->value.type, Operand::constant(value), variable->value.span)};
    std::ranges::fill(partsOfMember(*variable, member), Operand::constant(value));
}

void HostVariables::follow(const Token* at, const Token* end) {
    bool followed = false;
    succeeds([&] {
        Parser parser = parserAt(at);
        if (parser.startsDeclaration()) {
            declareOnHost(*parser.declaration());
            followed = true;
        } else if (isName(*at) && find(at->text) != nullptr) {
            followed = assign(*parser.expression());
        }
    });
    if (!followed)
        forgetAssigned(at, end);
}

void HostVariables::declareOnHost(const Declaration& declaration) {
    if (declaration.kind != Declaration::Kind::Plain) {
        for (const Declarator& alias : declaration.declarators)
            names.emplace_back(alias.name.text, true);
        declare(c, declaration);
        return;
    }
    for (const Declarator& declarator : declaration.declarators) {
        if (declarator.function || declarator.type == nullptr)
            continue;
        bind(*declarator.name.token, *declarator.type, [&](const std::optional<CType>& type) {
            const bool hasValue = declarator.initialiser != nullptr ||
                                  (type && type->isRecord() && hasConstructors(*type->record));
            return hasValue ? std::optional(constantVariable(c, declarator, type)) : std::nullopt;
        });
    }
}

/// `n = ...`, `n *= ...` or `block.x = ...`
bool HostVariables::assign(const Expr& expr) {
    if (expr.kind != Expr::Kind::Assignment)
        return false;
    const Expr& target = *expr.operands[0];
    const bool member = target.kind == Expr::Kind::Member;
    const Expr& whole = member ? *target.operands[0] : target;
    Symbol* variable = whole.kind == Expr::Kind::Name ? find(whole.name.text) : nullptr;
    if (variable == nullptr || variable->value.type.isPointer() || variable->value.type.isVoid())
        return false;
    const CType type = member ? typeOf(c, target) : variable->value.type;
    const std::string_view sign = expr.sign->text;
    const Step step(c, *expr.sign);
    const Expr& source = *expr.operands[1];
    const bool chained = source.kind == Expr::Kind::Assignment;
    if (chained && !assign(source))
        return false;
    const auto assigned = [&] {
        const Value right = lower(c, chained ? *source.operands[0] : source);
        if (sign == "=")
            return convert(c, right, type);
        return convert(c,
                       arithmetic(c, *binaryOperator(sign.substr(0, sign.size() - 1)),
                                  readOperand(c, lower(c, target)), readOperand(c, right),
                                  expr.span),
                       type);
    };
    const Value value = constantValue(c, assigned, "A host value");
    if (!member) {
        *variable = {Symbol::Kind::Variable, value};
        return true;
    }
    const std::span<Operand> parts = partsOfMember(*variable, target.name.text);
    if (!parts.empty())
        std::ranges::copy(value.parts, parts.begin());
    return !parts.empty();
}

} // namespace warpscope::source
