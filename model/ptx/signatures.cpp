#include "model/ptx/signatures.h"

#include "model/ptx/kernel_slots.h"

#include <fmt/format.h>

#include <set>

namespace warpscope::ptx {
namespace {

std::set<std::string> wordsThatUserWrote(const source::SourceUnit& unit) {
    std::set<std::string> words{unit.scenario.overrides.kernel.value_or("")};
    for (const source::Directive& directive : unit.directives) {
        for (const source::Token& token : directive.tokens())
            words.insert(token.text);
    }
    for (const auto& [name, value] : unit.inputs.given())
        words.insert(name);
    return words;
}

source::ParameterSlot describeSlot(const Module& module, const Function& kernel, const Slot& slot,
                                   const std::set<std::string>& written) {
    const Variable& variable = module.variables[kernel.parameters[slot.parameter].number];
    // The compiler puts the kernel's whole symbol before each parameter's number.
    const bool generated =
        variable.name.starts_with(kernel.name + "_param_") && !written.contains(variable.name);
    source::ParameterSlot described{generated || slot.offsetBytes != 0 ? genericNameOf(slot)
                                                                       : variable.name,
                                    static_cast<int>(slot.parameter), slot.offsetBytes, slot.type};
    described.range = {variable.line, 1, variable.line, 1};
    if (slot.pointer) {
        described.type = ir::Type::U64;
        described.pointee = source::ElementType{};
    }
    return described;
}

} // namespace

std::string genericNameOf(const Slot& slot) {
    return slot.offsetBytes == 0 ? fmt::format("param_{}", slot.parameter)
                                 : fmt::format("param_{}_{}", slot.parameter, slot.offsetBytes);
}

Signatures signaturesOf(const Module& module, const source::SourceUnit& unit) {
    std::map<std::string, int> namesakes;
    for (const Function& function : module.functions)
        namesakes[sourceNameOf(function.name)] += function.isKernel ? 1 : 0;
    const std::set<std::string> written = wordsThatUserWrote(unit);
    Signatures signatures;
    for (const Function& function : module.functions) {
        if (!function.isKernel || !function.defined)
            continue;
        const std::string plain = sourceNameOf(function.name);
        source::KernelSignature signature{
            namesakes[plain] == 1 && !written.contains(function.name) ? plain : function.name};
        for (const Slot& slot : slotsOf(module, function))
            signature.scalars.push_back(describeSlot(module, function, slot, written));
        signatures.functions[signature.name] = &function;
        signatures.kernels.push_back(std::move(signature));
    }
    if (signatures.kernels.empty())
        throw InputError("this PTX has no kernel: none of its functions is an .entry");
    return signatures;
}

} // namespace warpscope::ptx
