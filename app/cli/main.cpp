#include "app/cli/command_line.h"
#include "app/cli/commands.h"

int main(int argc, char** argv) {
    using namespace warpscope;
    return runCommandLine(argc, argv, modelCommands(), [](const WindowRequest&) -> int {
        throw UsageError("this build has no window, so it needs a command");
    });
}
