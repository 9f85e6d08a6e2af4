#pragma once

#include "views/scenes/scene.h"

namespace warpscope::scenes {

/// Rich text on what is pointed at: thread, element, address, and the address split into tag, set,
/// sector, bank and byte. Empty if there is nothing to say.
QString tooltipFor(const SceneInput& input, const HitRegion& region, const Theme& theme);

} // namespace warpscope::scenes
