#pragma once

#include "views/export/drawing.h"

namespace warpscope {

/// Two drawings that step together, each under its own settings. At a column's width
/// one stands above the other. It carries the second one's scenario.
std::unique_ptr<Drawing> sideBySide(std::unique_ptr<Drawing> before,
                                    std::unique_ptr<Drawing> after);

} // namespace warpscope
