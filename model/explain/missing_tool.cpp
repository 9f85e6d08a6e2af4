#include "model/explain/missing_tool.h"

#include "model/base/toolkit.h"

namespace warpscope {

std::optional<MissingTool> missingToolOf(const Run& run) {
    using enum Toolkit::Tool;
    constexpr int kOldestWithMachineCode = 75;
    const Toolkit* toolkit = run.scenario.toolkit.get();
    if (toolkit == nullptr || run.failed() || run.fromTrace || run.outline.snippet ||
        run.preamble.settings.compiler.value_or(Compiler::Auto) != Compiler::Auto)
        return std::nullopt;
    if (run.outline.compiler == Compiler::Optimised && !toolkit->has(Nvrtc))
        return MissingTool{"The compiler's work is imitated.", toolkit->howToGet(Nvrtc) + "."};
    if (run.outline.compiler != Compiler::Nvrtc ||
        run.machine.gpu->computeCapability < kOldestWithMachineCode)
        return std::nullopt;
    for (const Toolkit::Tool tool : {Disassembler, Assembler}) {
        if (!toolkit->has(tool))
            return MissingTool{"The PTX runs, and not its machine code.",
                               toolkit->howToGet(tool) + "."};
    }
    return std::nullopt;
}

} // namespace warpscope
