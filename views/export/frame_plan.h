#pragma once

#include "views/export/drawing.h"
#include "views/export/export_options.h"

namespace warpscope {

/// A picture to paint, and for how many frames it stays.
struct PlannedFrame {
    BeatTime time;
    int repeats = 1;
};

struct FramePlan {
    int framesPerSecond = 0;
    std::vector<PlannedFrame> frames;

    /// With the repeats.
    std::size_t frameCount() const;
    double seconds() const { return static_cast<double>(frameCount()) / framesPerSecond; }
};

/// Every beat gets its final picture, and each step rests on its own so that it can be read. Throws
/// ExportError past kMaxExportFrames.
FramePlan planFrames(const std::vector<Beat>& beats, const ExportOptions& options);

} // namespace warpscope
