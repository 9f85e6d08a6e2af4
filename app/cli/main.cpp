// The program that users start. It needs only QtCore, and hands over to app/main.cpp for the window
// and for commands that paint.

#include "app/cli/command_line.h"
#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/platform/programs.h"
#include "app/platform/this_process.h"

#include <algorithm>
#include <span>

namespace warpscope {
namespace {

bool drawsChart(std::span<char*> arguments) {
    const auto namesAChart = [](std::string_view argument) {
        return argument.starts_with("-o") || argument.starts_with("--output");
    };
    return std::string_view(arguments[1]) == "sweep" && std::ranges::any_of(arguments, namesAChart);
}

} // namespace
} // namespace warpscope

int main(int argc, char** argv) {
    using namespace warpscope;
    const std::vector<Command> commands = modelCommands();
    const bool known = namesCommand(argc, argv, commands);
    if (!known || drawsChart({argv, static_cast<std::size_t>(argc)})) {
        // A double click gives us one argument at most.
        if (argc <= 2)
            closeOwnConsole();
        if (const auto painter = findOwnProgram("warpscope-qt"))
            becomeProgram(*painter, argv);
        printRemark("warpscope: warning: the program warpscope-qt could not be started, so there "
                    "is no window, export or chart");
    }
    return runCommandLine(argc, argv, commands, [](const WindowRequest&) -> int {
        throw UsageError("without the window, a command is needed");
    });
}
