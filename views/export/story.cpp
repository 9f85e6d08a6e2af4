#include "views/export/story.h"

#include <algorithm>

namespace warpscope {
namespace {

constexpr double kSecondsPerCaptionWord = 0.35;

class StoryDrawing : public Drawing {
public:
    explicit StoryDrawing(std::vector<StoryScene> scenes) : scenes_(std::move(scenes)) {
        for (std::size_t scene = 0; scene < scenes_.size(); ++scene)
            addScene(scene);
    }

    std::vector<Beat> beats() override { return beats_; }
    std::optional<EmbeddedScenario> scenario() override { return scenes_[0].drawing->scenario(); }

    DrawingNotes notes(std::size_t step) override {
        const Part part = steps_[step];
        const StoryScene& scene = scenes_[part.scene];
        DrawingNotes notes = scene.drawing->notes(part.index);
        notes.title = scene.caption.isEmpty() ? notes.title : scene.caption;
        notes.position = QString("Scene %1 of %2").arg(part.scene + 1).arg(scenes_.size());
        if (part.scene > 0 && !scene.change.isEmpty())
            notes.position += ": " + scene.change;
        return notes;
    }

    double heightFor(double width, std::size_t step, const DrawingStyle& style) override {
        return drawingOf(steps_[step]).heightFor(width, steps_[step].index, style);
    }

    double leastHeightFor(double width, std::size_t step, const DrawingStyle& style) override {
        return drawingOf(steps_[step]).leastHeightFor(width, steps_[step].index, style);
    }

    void paint(QPainter& painter, const QRectF& area, BeatTime time,
               const DrawingStyle& style) override {
        const Part part = ownBeats_[time.beat];
        drawingOf(part).paint(painter, area, {part.index, time.phase}, style);
    }

private:
    /// A step or a beat of one scene.
    struct Part {
        std::size_t scene = 0;
        std::size_t index = 0;
    };

    Drawing& drawingOf(Part part) { return *scenes_[part.scene].drawing; }

    void addScene(std::size_t scene) {
        const std::size_t firstStep = steps_.size();
        const std::vector<Beat> own = scenes_[scene].drawing->beats();
        double seconds = 0;
        for (std::size_t beat = 0; beat < own.size(); ++beat) {
            beats_.push_back(own[beat]);
            beats_.back().step += firstStep;
            ownBeats_.push_back({scene, beat});
            seconds += own[beat].seconds;
            if (endsStep(own, beat))
                steps_.push_back({scene, own[beat].step});
        }
        // A still picture stays until its caption can be read.
        const auto words = static_cast<double>(scenes_[scene].caption.count(' ') + 1);
        beats_.back().seconds += std::max(0.0, 1.5 + kSecondsPerCaptionWord * words - seconds);
    }

    std::vector<StoryScene> scenes_;
    std::vector<Beat> beats_;
    std::vector<Part> ownBeats_;
    std::vector<Part> steps_;
};

} // namespace

std::unique_ptr<Drawing> storyOf(std::vector<StoryScene> scenes) {
    return std::make_unique<StoryDrawing>(std::move(scenes));
}

} // namespace warpscope
