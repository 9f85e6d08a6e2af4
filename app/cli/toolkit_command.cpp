#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/platform/missing_tools.h"
#include "app/platform/toolkit_search.h"
#include "model/base/characters.h"
#include "model/base/paths.h"

#include <fmt/format.h>

namespace warpscope {
namespace {

std::string toolkitText(const ToolkitPaths& found) {
    using enum Toolkit::Tool;
    std::string text;
    std::optional<Toolkit::Tool> firstMissing;
    const auto addRow = [&](const char* name, std::filesystem::path path, Toolkit::Tool tool) {
        text += fmt::format("{:<10}{}\n", name,
                            path.empty() ? "not found" : printable(utf8Of(path.make_preferred())));
        if (path.empty() && !firstMissing && tool != Nvcc)
            firstMissing = tool;
    };
    addRow("NVRTC", found.nvrtcLibraries.empty() ? "" : found.nvrtcLibraries.back(), Nvrtc);
    addRow("ptxas", found.assembler, Assembler);
    addRow("nvdisasm", found.disassembler, Disassembler);
    if (kThisSystem == OperatingSystem::Linux)
        addRow("nvcc", found.nvcc, Nvcc);
    addRow("headers", found.includeFolders.empty() ? "" : found.includeFolders.front(), Nvcc);
    if (firstMissing)
        text += "\n" + printable(howToGetTool(*firstMissing, found.named)) + ".\n";
    return text;
}

} // namespace

Command toolkitCommand() {
    return {.name = "toolkit",
            .summary = "Say which of NVIDIA's tools were found, and how to get the others",
            .maxInputs = 0,
            .run = [](const Invocation&) {
                printResult(toolkitText(searchForToolkit()));
                return kExitDone;
            }};
}

} // namespace warpscope
