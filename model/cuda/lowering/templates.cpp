#include "model/cuda/lowering/templates.h"

#include "model/cuda/lowering/constants.h"
#include "model/cuda/lowering/conversions.h"
#include "model/cuda/lowering/expressions.h"
#include "model/cuda/lowering/names.h"
#include "model/cuda/lowering/type_resolution.h"
#include "model/tokens/words.h"

namespace warpscope::source {
namespace {

void deduceName(const Declaration& declaration, const std::string& name, const TemplateValue& value,
                TemplateValues& values) {
    for (std::size_t k = 0; k < declaration.templateParameters.size(); ++k) {
        const ParameterSyntax& parameter = declaration.templateParameters[k];
        if (parameter.name == name && (parameter.type == nullptr) == value.isType && !values[k])
            values[k] = value;
    }
}

void deduceExactly(const Declaration& declaration, const TypeSyntax& parameter, CType argument,
                   TemplateValues& values);

/// From `Tile<float, 4>`, for a parameter that is written `Tile<T, N>`.
void deduceFromInstance(const Declaration& declaration, const Name& written, const Record& instance,
                        TemplateValues& values) {
    const std::vector<ParameterSyntax>& parameters = instance.classTemplate->templateParameters;
    for (std::size_t k = 0; k < std::min(parameters.size(), written.arguments.size()); ++k) {
        const Value& given = instance.templateArguments->symbols.at(parameters[k].name).value;
        const auto [type, value] = written.arguments[k];
        if (type != nullptr)
            deduceExactly(declaration, *type, given.type, values);
        else if (value->kind == Expr::Kind::Name && given.isConstant() && !given.parts.empty())
            deduceName(declaration, value->name.text, {false, given}, values);
    }
}

void deduceExactly(const Declaration& declaration, const TypeSyntax& parameter, CType argument,
                   TemplateValues& values) {
    if (parameter.kind == TypeSyntax::Kind::Named) {
        if (argument.isRecord() && argument.record->classTemplate != nullptr)
            deduceFromInstance(declaration, parameter.name, *argument.record, values);
        argument.isConst = argument.isConst && !parameter.isConst;
        argument.isVolatile = argument.isVolatile && !parameter.isVolatile;
        deduceName(declaration, parameter.name.text, {true, {.type = argument}}, values);
        return;
    }
    const bool array = parameter.kind == TypeSyntax::Kind::Array;
    if ((!array && parameter.kind != TypeSyntax::Kind::Pointer) || argument.element == nullptr)
        return;
    if (array && argument.isArray() && parameter.expr != nullptr &&
        parameter.expr->kind == Expr::Kind::Name)
        deduceName(declaration, parameter.expr->name.text,
                   {false, Value::of(ir::Type::U64, Operand::constant(argument.count),
                                     parameter.expr->span)},
                   values);
    deduceExactly(declaration, *parameter.inner, *argument.element, values);
}

/// A template argument as C++ text, which a real compiler can read.
std::string spellTemplateValue(Context& c, const ParameterSyntax& parameter, const Value& value) {
    const std::uint64_t bits = value.parts[0].bits;
    if (value.type.scalar == ir::Type::Bool)
        return bits != 0 ? "true" : "false";
    const bool named = parameter.type->kind == TypeSyntax::Kind::Named;
    const Symbol* type = named ? lookup(c, parameter.type->name.text) : nullptr;
    const bool isEnum =
        type != nullptr && type->kind == Symbol::Kind::Type && type->scope != nullptr;
    return (isEnum ? "(" + parameter.type->name.text + ")" : "") +
           (ir::isSigned(value.type.scalar) ? std::to_string(static_cast<std::int64_t>(bits))
                                            : std::to_string(bits));
}

} // namespace

TemplateValue evaluateTemplateArgument(Context& c, const TemplateArgument& argument) {
    if (argument.type != nullptr)
        return {true, {.type = resolveType(c, *argument.type)}};
    return {false, constantValue(
                       c, [&] { return lower(c, *argument.value); }, "A template argument")};
}

TemplateValues evaluateTemplateArguments(Context& c, const Name& name) {
    TemplateValues values;
    for (const TemplateArgument& argument : name.arguments)
        values.emplace_back(evaluateTemplateArgument(c, argument));
    return values;
}

void deduce(const Declaration& declaration, const TypeSyntax& parameter, const CType& argument,
            TemplateValues& values) {
    values.resize(std::max(values.size(), declaration.templateParameters.size()));
    if (parameter.kind == TypeSyntax::Kind::Reference)
        deduceExactly(declaration, *parameter.inner, argument, values);
    else
        deduceExactly(declaration, parameter, decayed(argument), values);
}

std::optional<TemplateScope> bindTemplate(Context& c, const Declaration& declaration, Scope& outer,
                                          TemplateValues values, const TemplateFallback& fallback) {
    const std::vector<ParameterSyntax>& parameters = declaration.templateParameters;
    if (values.size() > parameters.size())
        return std::nullopt;
    if (parameters.empty())
        return TemplateScope{&outer};
    values.resize(parameters.size());
    TemplateScope bound{&c.names.newScope(&outer)};
    const Override inside(c.scope, bound.scope);
    for (std::size_t k = 0; k < parameters.size(); ++k) {
        const ParameterSyntax& parameter = parameters[k];
        std::optional<TemplateValue>& value = values[k];
        if (!value && fallback)
            value = fallback(parameter);
        if (!value && (parameter.fallback.type != nullptr || parameter.fallback.value != nullptr))
            value = evaluateTemplateArgument(c, parameter.fallback);
        if (!value || value->isType != (parameter.type == nullptr))
            return std::nullopt;
        bound.arguments += k == 0 ? "<" : ", ";
        if (value->isType) {
            declareType(c, parameter.name, value->value.type);
            bound.arguments += nameOf(value->value.type);
            continue;
        }
        const CType type = resolveType(c, *parameter.type, &value->value);
        if (!type.isInteger())
            failUnsupported(c, *parameter.token,
                            "A template parameter that is not a type or an integer");
        const Value constant = constantValue(
            c, [&] { return convert(c, value->value, type); }, "A template argument");
        declareValue(c, parameter.name, constant);
        bound.arguments += spellTemplateValue(c, parameter, constant);
    }
    bound.arguments += ">";
    return bound;
}

TemplateScope instantiateNamed(Context& c, const Symbol& symbol, const Name& name) {
    const auto bound =
        bindTemplate(c, *symbol.declaration, *symbol.scope, evaluateTemplateArguments(c, name));
    if (!bound)
        fail(c, *name.token, "These template arguments do not fit " + inQuotes(name.text) + ".");
    return *bound;
}

} // namespace warpscope::source
