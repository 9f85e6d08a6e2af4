#pragma once

#include "views/export/drawing.h"
#include "views/scenes/scene.h"

namespace warpscope {

/// Both ends are included.
struct RequestRange {
    RequestIndex first = 0;
    RequestIndex last = 0;

    std::uint64_t count() const { return last - first + 1; }
};

/// A view of a recorded run, with a step for each request of the range that the recording holds.
std::unique_ptr<Drawing> drawingOfView(std::shared_ptr<const Run> run, View view,
                                       RequestRange range, const ViewOptions& options = {});

/// "Tesla K40 (sm_35) · L1 16 KB · 4-byte banks · -dlcm=cg · as written"
QString settingsLine(const Run& run);
/// The run's text with its flags written in.
EmbeddedScenario scenarioToEmbed(const Run& run);

} // namespace warpscope
