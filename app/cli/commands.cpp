#include "app/cli/commands.h"

namespace warpscope {

std::vector<Command> modelCommands(const ChartWriter& writeChart) {
    std::vector<Command> commands;
    commands.push_back(runCommand());
    commands.push_back(compareCommand());
    commands.push_back(sweepCommand(writeChart));
    commands.push_back(adviseCommand());
    commands.push_back(checkCommand());
    commands.push_back(measureCommand());
    commands.push_back(gpusCommand());
    commands.push_back(toolkitCommand());
    return commands;
}

} // namespace warpscope
