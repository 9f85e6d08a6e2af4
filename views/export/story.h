#pragma once

#include "views/export/drawing.h"

namespace warpscope {

struct StoryScene {
    std::unique_ptr<Drawing> drawing;
    QString caption;
    QString change; ///< What was set since the scene before: "-D stride=2".
};

/// One scene after another, each under its caption. It carries the first one's scenario.
std::unique_ptr<Drawing> storyOf(std::vector<StoryScene> scenes);

} // namespace warpscope
