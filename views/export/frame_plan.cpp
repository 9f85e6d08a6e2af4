#include "views/export/frame_plan.h"

#include "model/base/wording.h"

#include <fmt/format.h>

namespace warpscope {
namespace {

constexpr double kRestAfterStepSeconds = 1.2;
/// Browsers slow down a GIF whose frames last under two hundredths of a second.
constexpr int kFastestGifRate = 50;

int frameRateFor(const ExportOptions& options) {
    if (options.format == ExportFormat::Gif)
        return std::min(options.framesPerSecond.value_or(20), kFastestGifRate);
    return options.framesPerSecond.value_or(options.format == ExportFormat::PngFrames ? 10 : 30);
}

} // namespace

std::size_t FramePlan::frameCount() const {
    std::size_t count = 0;
    for (const PlannedFrame& frame : frames)
        count += frame.repeats;
    return count;
}

FramePlan planFrames(const std::vector<Beat>& beats, const ExportOptions& options) {
    FramePlan plan{frameRateFor(options)};
    const auto framesIn = [&](double seconds) {
        return std::max(1, qRound(seconds / options.speed * plan.framesPerSecond));
    };
    const bool onePerStep = options.format == ExportFormat::PngFrames && !options.everyStage;
    for (std::size_t index = 0; index < beats.size(); ++index) {
        const Beat& beat = beats[index];
        const int count = onePerStep ? 1 : framesIn(beat.seconds);
        if (!beat.moves) {
            plan.frames.push_back({{index, 1}, count});
            continue;
        }
        for (int frame = 1; frame <= count; ++frame)
            plan.frames.push_back({{index, static_cast<double>(frame) / count}});
        if (endsStep(beats, index))
            plan.frames.back().repeats += framesIn(kRestAfterStepSeconds);
    }
    if (plan.frameCount() > kMaxExportFrames)
        throw ExportError(fmt::format("this animation has {} frames, past the limit of {}: choose "
                                      "fewer steps, a higher speed or a lower frame rate",
                                      formatCount(plan.frameCount()),
                                      formatCount(kMaxExportFrames)));
    return plan;
}

} // namespace warpscope
