#include "views/export/side_by_side.h"

#include "views/export/sheet_text.h"

#include <algorithm>
#include <array>
#include <map>

namespace warpscope {
namespace {

constexpr double kNarrowestPair = 1000;
constexpr double kPairGap = 16;

/// One of the two drawings, with its beats sorted into steps.
class PairSide {
public:
    explicit PairSide(std::unique_ptr<Drawing> drawing)
        : drawing_(std::move(drawing)), beats_(drawing_->beats()) {
        for (std::size_t beat = 0; beat < beats_.size(); ++beat) {
            if (beats_[beat].step == starts_.size())
                starts_.push_back(beat);
        }
        starts_.push_back(beats_.size());
    }

    Drawing& drawing() { return *drawing_; }
    std::size_t stepCount() const { return starts_.size() - 1; }
    std::size_t stageCount(std::size_t step) const {
        return step < stepCount() ? starts_[step + 1] - starts_[step] : 0;
    }
    const Beat& beat(std::size_t step, std::size_t stage) const {
        return beats_[starts_[step] + stage];
    }

    /// The side that finishes first waits on its complete picture.
    BeatTime timeAt(std::size_t step, std::size_t stage, double phase) const {
        if (stage < stageCount(step))
            return {starts_[step] + stage, phase};
        return {starts_[ownStep(step) + 1] - 1, 1};
    }

    const DrawingNotes& notes(std::size_t step) {
        const auto [place, added] = notes_.try_emplace(ownStep(step));
        if (added)
            place->second = drawing_->notes(ownStep(step));
        return place->second;
    }

    double pictureHeight(double width, std::size_t step, const DrawingStyle& style) {
        return drawing_->leastHeightFor(width, ownStep(step), style);
    }

private:
    std::size_t ownStep(std::size_t step) const { return std::min(step, stepCount() - 1); }

    std::unique_ptr<Drawing> drawing_;
    std::vector<Beat> beats_;
    std::vector<std::size_t> starts_; ///< The first beat of each step, and then their count.
    std::map<std::size_t, DrawingNotes> notes_;
};

QString changeText(const QString& before, const QString& after) {
    return before == after ? after : before + " → " + after;
}

class PairDrawing : public Drawing {
public:
    PairDrawing(std::unique_ptr<Drawing> before, std::unique_ptr<Drawing> after)
        : sides_{PairSide(std::move(before)), PairSide(std::move(after))} {
        const std::size_t steps = std::max(sides_[0].stepCount(), sides_[1].stepCount());
        for (std::size_t step = 0; step < steps; ++step) {
            const PairSide& longer =
                sides_[sides_[1].stageCount(step) > sides_[0].stageCount(step)];
            for (std::size_t stage = 0; stage < longer.stageCount(step); ++stage) {
                // The sides are at different stages, so neither's words fit both.
                const Beat& own = longer.beat(step, stage);
                beats_.push_back({.step = step, .seconds = own.seconds, .moves = own.moves});
                stages_.push_back(stage);
            }
        }
    }

    std::vector<Beat> beats() override { return beats_; }
    Givens givens(std::size_t step) override {
        return sides_[1].drawing().givens(std::min(step, sides_[1].stepCount() - 1));
    }
    double preferredWidth() override { return 1480; }
    std::optional<EmbeddedScenario> scenario() override { return sides_[1].drawing().scenario(); }

    DrawingNotes notes(std::size_t step) override {
        const DrawingNotes& before = sides_[0].notes(step);
        DrawingNotes both = sides_[1].notes(step);
        both.title = changeText(before.title, both.title);
        both.access = changeText(before.access, both.access);
        both.settings.clear();
        both.position.clear();
        both.description = "Before: " + before.description + " After: " + both.description;
        if (before.headline != both.headline)
            both.detail = "Before: " + before.headline + ". Now: " + both.detail;
        for (StatedCounter& counter : both.counters) {
            for (const StatedCounter& earlier : before.counters) {
                if (earlier.name() == counter.name() && earlier.value != counter.value)
                    counter = {.label = counter.name(),
                               .value = changeText(earlier.value, counter.value),
                               .ofTheWay = counter.ofTheWay};
            }
        }
        return both;
    }

    double heightFor(double width, std::size_t step, const DrawingStyle& style) override {
        const double side = sideWidth(width);
        const double first = sides_[0].pictureHeight(side, step, style);
        const double second = sides_[1].pictureHeight(side, step, style);
        const double heading = headingHeight(side, step, style);
        return side < width ? heading + std::max(first, second)
                            : 2 * heading + first + second + kPairGap;
    }

    void paint(QPainter& painter, const QRectF& area, BeatTime time,
               const DrawingStyle& style) override {
        const std::size_t step = beats_[time.beat].step;
        const double width = sideWidth(area.width());
        const double heading = headingHeight(width, step, style);
        QPointF corner = area.topLeft();
        for (PairSide& side : sides_) {
            const double height = side.pictureHeight(width, step, style);
            {
                Canvas canvas(painter, *style.theme);
                SheetText(canvas).heading({corner, QSizeF(width, heading)}, headingOf(side, step));
            }
            side.drawing().paint(painter, {corner.x(), corner.y() + heading, width, height},
                                 side.timeAt(step, stages_[time.beat], time.phase), style);
            corner += width < area.width() ? QPointF(width + kPairGap, 0)
                                           : QPointF(0, heading + height + kPairGap);
        }
    }

private:
    static double sideWidth(double width) {
        return width < kNarrowestPair ? width : (width - kPairGap) / 2;
    }

    static DrawingNotes headingOf(PairSide& side, std::size_t step) {
        return {.settings = side.notes(step).settings, .position = side.notes(step).position};
    }

    double headingHeight(double width, std::size_t step, const DrawingStyle& style) {
        double height = 0;
        for (PairSide& side : sides_)
            height = std::max(
                height, SheetText(*style.theme).heading({0, 0, width, 0}, headingOf(side, step)));
        return height + 8;
    }

    std::array<PairSide, 2> sides_;
    std::vector<Beat> beats_;
    std::vector<std::size_t> stages_; ///< Of each beat, in its step.
};

} // namespace

std::unique_ptr<Drawing> sideBySide(std::unique_ptr<Drawing> before,
                                    std::unique_ptr<Drawing> after) {
    return std::make_unique<PairDrawing>(std::move(before), std::move(after));
}

} // namespace warpscope
