#pragma once

// A template's instance is a scope in which its parameters have values.

#include "model/cuda/lowering/context.h"

namespace warpscope::source {

/// A type, or a constant of `value.type`.
struct TemplateValue {
    bool isType = false;
    Value value;
};

using TemplateValues = std::vector<std::optional<TemplateValue>>;

TemplateValue evaluateTemplateArgument(Context& c, const TemplateArgument& argument);
/// The arguments that a name has in angle brackets.
TemplateValues evaluateTemplateArguments(Context& c, const Name& name);
/// Fills the gaps in `values` from an argument that is passed to a parameter of the written type.
void deduce(const Declaration& declaration, const TypeSyntax& parameter, const CType& argument,
            TemplateValues& values);

/// Gives a value to a parameter that has none, or refuses.
using TemplateFallback = std::function<std::optional<TemplateValue>(const ParameterSyntax&)>;

struct TemplateScope {
    Scope* scope = nullptr;
    std::string arguments; ///< "<float, 16>"
};

/// Nothing if a parameter is left without a fitting value.
std::optional<TemplateScope> bindTemplate(Context& c, const Declaration& declaration, Scope& outer,
                                          TemplateValues values,
                                          const TemplateFallback& fallback = {});
/// For one use of an alias, class or variable template.
TemplateScope instantiateNamed(Context& c, const Symbol& symbol, const Name& name);

} // namespace warpscope::source
