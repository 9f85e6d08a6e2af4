#pragma once

#include "app/cli/command.h"

namespace warpscope {

Command runCommand();
Command gpusCommand();

/// Every command that needs no Qt, in the order that --help lists them.
std::vector<Command> modelCommands();

} // namespace warpscope
