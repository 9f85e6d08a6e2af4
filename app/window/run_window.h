#pragma once

#include "app/platform/open_input.h"

namespace warpscope {

/// What the command line asks the window to open.
struct WindowStart {
    /// Without one, the window opens the first example, or text that a crash left unsaved.
    std::optional<OpenedInput> input;
    /// The file that it was opened from. Empty for a snippet or standard input.
    std::filesystem::path path;
    /// Used when there is no input, as in `warpscope --arch sm_20`.
    Overrides overrides;
};

/// Makes the QApplication, shows the window until it is closed, and returns the exit status.
int runWindow(int& argc, char** argv, const WindowStart& start);

} // namespace warpscope
