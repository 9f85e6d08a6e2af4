#include "app/window/whatif/journey_pair.h"

#include "app/tasks/navigation.h"
#include "app/window/controls/parts.h"
#include "model/base/wording.h"
#include "views/theme/qt_text.h"

namespace warpscope {
namespace {

constexpr double kPairHeadingHeight = 28;
constexpr double kPairVerdictHeight = 36;

} // namespace

JourneyPair::JourneyPair() {
    nameWidget(*this, "Both Journeys");
}

void JourneyPair::setSide(Side side, std::shared_ptr<const Run> run, const QString& label) {
    Half& half = halves_[side];
    half.label = label;
    if (half.run != run) {
        half.playhead.reset();
        half.run = std::move(run);
        if (half.run && hasRequests(*half.run))
            half.playhead.emplace(half.run->recording);
        seek(side, 0);
    }
    update();
}

void JourneyPair::seek(Side side, std::optional<RequestIndex> request) {
    Half& half = halves_[side];
    half.unmatched = !request;
    if (half.playhead && request) {
        const Step& step = half.playhead->seek(*request);
        half.stages = stagesOf(*half.run, step);
        half.explanation = explain(*half.run, step);
    }
    setAccessibleDescription(QString("Pinned: %1\nNow: %2")
                                 .arg(describeScene(View::Journey, inputOf(halves_[Pinned])),
                                      describeScene(View::Journey, inputOf(halves_[Now]))));
    update();
}

void JourneyPair::setFraction(double fraction) {
    fraction_ = fraction;
    update();
}

void JourneyPair::setTheme(const Theme& theme) {
    theme_ = &theme;
    update();
}

const Step* JourneyPair::stepOf(Side side) const {
    const std::optional<Playhead>& playhead = halves_[side].playhead;
    return playhead && !halves_[side].unmatched ? &playhead->step() : nullptr;
}

SceneInput JourneyPair::inputOf(Half& half) const {
    SceneInput input{.run = half.run.get(), .memo = &half.memo};
    if (half.unmatched) {
        input.whyNoStep = "This run has no access like the one beside it.";
    } else if (half.playhead) {
        input.step = &half.playhead->step();
        input.caches = &half.playhead->caches();
        if (fraction_ < 1)
            input.moment = momentAt(half.stages, fraction_ * durationOf(half.stages));
    }
    return input;
}

void JourneyPair::paintHalf(QPainter& painter, const QRectF& area, Side side) {
    Half& half = halves_[side];
    const QRectF picture =
        area.adjusted(0, kPairHeadingHeight, 0, -kPairVerdictHeight - kControlGap);
    paintScene(painter, picture, View::Journey, inputOf(half),
               {.theme = theme_,
                .scale = fittingScale(picture.size()),
                .background = false,
                .legend = false});

    Canvas canvas(painter, *theme_);
    const QRectF tag(area.left(), area.top() + 1, 60, 20);
    canvas.pill(tag, side == Pinned ? "Pinned" : "Now",
                side == Pinned ? theme_->muted : theme_->accent);
    canvas.label({tag.topRight() + QPointF(kControlGap, 0), QPointF(area.right(), tag.bottom())},
                 half.label, type::kStrong, theme_->text);
    if (const Step* step = stepOf(side)) {
        const QRectF card(area.left(), area.bottom() - kPairVerdictHeight, area.width(),
                          kPairVerdictHeight);
        canvas.card(card);
        canvas.fill({card.left(), card.top() + 8, 3, card.height() - 16},
                    theme_->costColour(step->record.cost()), 1.5);
        const QRectF line = card.adjusted(14, 0, -12, 0);
        const double taken = canvas.label(line, "request " + qtText(formatCount(step->index + 1)),
                                          type::kSmall, theme_->muted, Qt::AlignRight);
        canvas.label(line.adjusted(0, 0, -taken - kControlGap, 0),
                     qtText(half.explanation.headline), type::kStrong, theme_->text);
    }
}

void JourneyPair::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const double halfWidth = (width() - kPanelMargin) / 2.0;
    paintHalf(painter, {0, 0, halfWidth, 1.0 * height()}, Pinned);
    paintHalf(painter, {width() - halfWidth, 0, halfWidth, 1.0 * height()}, Now);
}

} // namespace warpscope
