#include "app/cli/commands.h"

namespace warpscope {

std::vector<Command> modelCommands() {
    std::vector<Command> commands;
    commands.push_back(runCommand());
    commands.push_back(gpusCommand());
    return commands;
}

} // namespace warpscope
