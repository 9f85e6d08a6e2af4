#include "model/cuda/lowering/overloads.h"

#include "model/cuda/lowering/conversions.h"
#include "model/cuda/lowering/names.h"
#include "model/cuda/lowering/type_resolution.h"

#include <algorithm>

namespace warpscope::source {
namespace {

bool isSpecialisation(const Function& function) {
    return function.declaration->isTemplate && function.declaration->templateParameters.empty();
}

bool takesThatMany(const Function& function, std::size_t arguments) {
    const std::vector<ParameterSyntax>& parameters = function.prototype->parameters;
    return arguments == parameters.size() ||
           (arguments < parameters.size() && parameters[arguments].fallback.value != nullptr);
}

std::optional<Instance> tryOverload(Context& c, const Function& function, const CallShape& call) {
    const std::vector<ParameterSyntax>& parameters = function.syntax().parameters;
    if (isSpecialisation(function) || !takesThatMany(function, call.arguments.size()))
        return std::nullopt;
    TemplateValues values = call.templateArguments;
    for (std::size_t k = 0; k < call.arguments.size(); ++k)
        if (call.arguments[k].kind != Value::Kind::List)
            deduce(*function.declaration, *parameters[k].type, call.arguments[k].type, values);
    const auto bound = bindTemplate(c, *function.declaration, *function.scope, std::move(values));
    if (!bound)
        return std::nullopt;
    Instance instance{&function, *bound};
    if (function.owner != nullptr && call.self != nullptr &&
        call.self->type.isConst != function.syntax().isConst)
        instance.cost = 1;
    const Override inside(c.scope, bound->scope);
    for (std::size_t k = 0; k < parameters.size(); ++k) {
        instance.parameters.push_back(parameterType(c, parameters[k]));
        const std::optional<int> cost =
            k < call.arguments.size() ? conversionCost(c, call.arguments[k], instance.parameters[k],
                                                       call.allowUserConversions)
                                      : 0;
        if (!cost)
            return std::nullopt;
        instance.cost += *cost;
    }
    return instance;
}

/// Among equal costs a plain function beats a template, and a definition its prototype.
auto preferenceOf(const Instance& instance) {
    const FunctionSyntax& syntax = instance.function->syntax();
    const auto generic =
        std::ranges::count(syntax.parameters, TypeSyntax::Kind::Named,
                           [](const ParameterSyntax& each) { return each.type->kind; });
    const bool isTemplate = !instance.function->declaration->templateParameters.empty();
    return std::tuple(instance.cost, syntax.body == nullptr, isTemplate, isTemplate ? generic : 0);
}

} // namespace

void Overloads::add(const Symbol* symbol) {
    if (symbol == nullptr)
        return;
    functions.insert(functions.end(), symbol->functions.begin(), symbol->functions.end());
    failure = failure != nullptr ? failure : symbol->failure;
}

CType parameterType(Context& c, const ParameterSyntax& parameter) {
    if (parameter.type->kind == TypeSyntax::Kind::Array) // Its size need not be a constant.
        return CType::pointerTo(resolveType(c, *parameter.type->inner));
    const CType type = resolveType(c, *parameter.type);
    return type.isArray() && !type.isReference ? decayed(type) : type;
}

std::optional<Instance> chooseOverload(Context& c, Overloads& overloads, const CallShape& call) {
    std::optional<Instance> best;
    for (const Function* function : overloads.functions) {
        try {
            std::optional<Instance> candidate = tryOverload(c, *function, call);
            if (candidate && (!best || preferenceOf(*candidate) < preferenceOf(*best)))
                best = std::move(candidate);
        } catch (const InputError& error) {
            if (error.kind == InputError::Kind::Limit)
                throw;
            overloads.failure = std::make_shared<const InputError>(error);
        }
    }
    return best ? std::optional(specialised(c, overloads, std::move(*best))) : std::nullopt;
}

Instance specialised(Context& c, const Overloads& overloads, Instance instance) {
    const Function& general = *instance.function;
    for (const Function* function : overloads.functions) {
        if (!isSpecialisation(*function) || function->syntax().body == nullptr ||
            function->syntax().parameters.size() != instance.parameters.size())
            continue;
        const Override inside(c.scope, function->scope);
        TemplateValues values = evaluateTemplateArguments(c, function->declarator->name);
        for (std::size_t k = 0; k < instance.parameters.size(); ++k)
            deduce(*general.declaration, *general.syntax().parameters[k].type,
                   parameterType(c, function->syntax().parameters[k]), values);
        const auto bound = bindTemplate(c, *general.declaration, *general.scope, std::move(values));
        if (bound && bound->arguments == instance.bound.arguments) {
            instance.function = function;
            instance.bound.scope = function->scope;
            break;
        }
    }
    return instance;
}

bool hasConstructors(const Record& record) {
    const auto found = record.scope->symbols.find(kConstructorName);
    return found != record.scope->symbols.end() &&
           std::ranges::any_of(found->second.functions,
                               [](const Function* each) { return !each->syntax().isDefaulted; });
}

std::optional<Instance> chooseConstructor(Context& c, const Record& record,
                                          const std::vector<Value>& arguments,
                                          bool allowUserConversions) {
    Overloads constructors;
    constructors.add(findIn(c, *record.scope, kConstructorName));
    return chooseOverload(c, constructors, {arguments, nullptr, {}, allowUserConversions});
}

std::optional<Instance> chooseConversion(Context& c, const Value& object, const CType& type) {
    const Symbol* operators = findIn(c, *object.type.record->scope, kConversionName);
    if (operators == nullptr)
        return std::nullopt;
    std::optional<Instance> best;
    for (const Function* function : operators->functions) {
        const Override inside(c.scope, function->scope);
        const Value result{.type = decayed(resolveType(c, *function->declarator->type)),
                           .parts = {Operand::reg(0)}};
        const std::optional<int> cost =
            type.isVoid() ? (result.type.isRecord() ? std::nullopt : std::optional(0))
                          : conversionCost(c, result, decayed(type), false);
        if (cost && function->syntax().body != nullptr && (!best || *cost < best->cost))
            best = Instance{function, {function->scope}, {}, *cost};
    }
    return best;
}

std::string describeArguments(std::span<const Value> arguments) {
    std::string text;
    for (const Value& argument : arguments)
        text += (text.empty() ? "" : ", ") +
                (argument.kind == Value::Kind::List ? "{...}" : nameOf(decayed(argument.type)));
    return "(" + text + ")";
}

} // namespace warpscope::source
