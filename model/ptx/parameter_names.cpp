#include "model/ptx/parameter_names.h"

#include "model/base/ascii.h"
#include "model/ptx/project/directive_lines.h"
#include "model/scenario/text_edits.h"
#include "model/tokens/words.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpscope::ptx {
namespace {

/// Those of `def NAME(...)` that are not known when it is compiled.
std::vector<std::string> pythonParameters(std::string_view source, const std::string& function) {
    const std::string head = "def " + function + "(";
    const std::size_t start = source.find(head);
    if (start == std::string_view::npos)
        return {};
    std::string list;
    for (std::size_t at = start + head.size(), depth = 1; at < source.size(); ++at) {
        if (source[at] == '#')
            at = std::min(source.find('\n', at), source.size() - 1);
        depth += source[at] == '(' ? 1 : source[at] == ')' ? -1 : 0;
        if (depth == 0)
            break;
        list += source[at] == '\n' ? ' ' : source[at];
    }
    std::vector<std::string> names;
    for (const std::string_view part : commaParts(list)) {
        const std::string_view name = source::trimmed(part.substr(0, part.find_first_of(":=")));
        if (isPlainName(name) && !source::containsAnyOf(part, {"constexpr"}))
            names.emplace_back(name);
    }
    return names;
}

/// Triton drops an integer argument whose value is 1, and appends pointers of its own. So the names
/// hold up to the first integer, and after it only if the counts agree.
ParameterNames tritonParameterNames(std::string_view source, const Module& module,
                                    const Function& kernel) {
    const std::vector<std::string> written = pythonParameters(source, kernel.name);
    const auto isPointer = [&](const Value& parameter) {
        return parameter.kind == Value::Kind::Variable &&
               module.variables[parameter.number].declaredPointer;
    };
    const std::vector<Value>& all = kernel.parameters;
    const auto leading =
        static_cast<std::size_t>(std::ranges::find_if_not(all, isPointer) - all.begin());
    const auto upToLastInteger = static_cast<std::size_t>(
        all.rend() - std::find_if_not(all.rbegin(), all.rend(), isPointer));
    ParameterNames names(all.size());
    const std::size_t known =
        upToLastInteger == written.size() ? written.size() : std::min(leading, written.size());
    for (std::size_t i = 0; i < known; ++i)
        names[i].name = written[i];
    return names;
}

} // namespace

ParameterNames parameterNamesOf(const Declaration* kernel) {
    ParameterNames names;
    if (kernel == nullptr)
        return names;
    for (const DeclaredParameter& parameter : parametersIn(kernel->parameters)) {
        names.push_back({parameter.name != nullptr ? parameter.name->text : "",
                         std::ranges::any_of(parameter.tokens, [](const source::Token& token) {
                             return source::containsAnyOf(token.text, {"TensorAccessor"});
                         })});
    }
    return names;
}

ParameterNames parameterNamesIn(std::string_view source, bool isPython, const Module& module,
                                const Function& kernel) {
    if (isPython)
        return tritonParameterNames(source, module, kernel);
    std::vector<int> directiveLines;
    const source::Tokens code = codeOutsideDirectives(source, 0, directiveLines);
    const std::string name = sourceNameOf(kernel.name);
    for (const Declaration& each : declarationsIn(code, {})) {
        if (each.kind != Declaration::Kind::Kernel || each.body == nullptr ||
            each.name == nullptr || !each.name->is(name))
            continue;
        ParameterNames names = parameterNamesOf(&each);
        // These accessors are PyTorch's own, which have strides too.
        for (ParameterName& parameter : names)
            parameter.isAccessor = false;
        return names;
    }
    return {};
}

std::string genericNameOf(const Slot& slot) {
    return slot.offsetBytes == 0 ? fmt::format("param_{}", slot.parameter)
                                 : fmt::format("param_{}_{}", slot.parameter, slot.offsetBytes);
}

std::string accessorSizeName(const std::string& accessor, std::uint64_t axis) {
    return fmt::format("{}_size_{}", accessor, axis);
}

std::string sourceNameOf(const Slot& slot, std::span<const Slot> all, const ParameterNames& names,
                         const Module& module, const Function& kernel) {
    if (names.size() != kernel.parameters.size() || names[slot.parameter].name.empty())
        return {};
    const ParameterName& parameter = names[slot.parameter];
    const auto pointers = std::ranges::count_if(
        all, [&](const Slot& each) { return each.parameter == slot.parameter && each.pointer; });
    const std::uint64_t bytes = module.variables[kernel.parameters[slot.parameter].number].bytes;
    if ((slot.pointer && pointers == 1) ||
        bytes == static_cast<std::uint64_t>(ir::bytesOf(slot.type)))
        return parameter.name;
    if (parameter.isAccessor && slot.offsetBytes >= 8 && slot.offsetBytes % 8 == 0)
        return accessorSizeName(parameter.name, slot.offsetBytes / 8 - 1);
    return fmt::format("{}_{}", parameter.name, slot.offsetBytes);
}

} // namespace warpscope::ptx
