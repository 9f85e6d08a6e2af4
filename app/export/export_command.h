#pragma once

#include "app/cli/command.h"

namespace warpscope {

/// It paints with Qt, which the other commands do without.
Command exportCommand();

} // namespace warpscope
