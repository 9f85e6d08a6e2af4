#pragma once

#include "app/cli/command.h"
#include "app/platform/open_input.h"

namespace warpscope {

/// What to show when the command line names no command.
struct WindowRequest {
    std::optional<OpenedInput> input;
    std::filesystem::path path; ///< Empty for a snippet or standard input.
    Overrides overrides;
};

using OpenWindow = std::function<int(const WindowRequest&)>;

/// Whether the first argument is the name of one of these.
bool namesCommand(int argc, char** argv, const std::vector<Command>& commands);

/// Runs a command or opens the window, reports any failure, and returns the exit status.
int runCommandLine(int argc, char** argv, const std::vector<Command>& commands,
                   const OpenWindow& openWindow);

} // namespace warpscope
