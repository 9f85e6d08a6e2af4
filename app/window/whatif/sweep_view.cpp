#include "app/window/whatif/sweep_view.h"

#include "app/window/controls/parts.h"
#include "views/scenes/scene.h"
#include "views/theme/qt_text.h"

#include <QKeyEvent>

#include <algorithm>
#include <utility>

namespace warpscope {
namespace {

constexpr double kSweepPointerReach = 24;

} // namespace

SweepView::SweepView() {
    nameWidget(*this, "Sweep chart");
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumHeight(200);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void SweepView::present(Sweep sweep, Metric metric, SweepStyle style, const Theme& theme) {
    if (sweep.axes != sweep_.axes)
        pointedAt_.reset();
    sweep_ = std::move(sweep);
    metric_ = std::move(metric);
    style_ = style;
    theme_ = &theme;
    picture_ = {};
    update();
}

const SweepPlaces& SweepView::places() {
    const QSize pixels = size() * devicePixelRatioF();
    if (picture_.size() == pixels || pixels.isEmpty())
        return places_;
    picture_ = QPixmap(pixels);
    picture_.setDevicePixelRatio(devicePixelRatioF());
    picture_.fill(theme_->surface);
    QPainter painter(&picture_);
    const double scale = fittingScale(size());
    painter.scale(scale, scale);
    places_ =
        paintSweep(painter, {QPointF(), QSizeF(size()) / scale}, sweep_, metric_, style_, *theme_);
    for (QRectF& place : places_)
        place = QTransform::fromScale(scale, scale).mapRect(place);
    return places_;
}

QString SweepView::captionOf(std::size_t point) const {
    const SweepPoint& chosen = sweep_.points[point];
    return qtText(
        sweep_.labelOf(chosen) + ": " +
        formatMetric(metric_, chosen.summary ? metric_.of(*chosen.summary) : std::nullopt));
}

void SweepView::paintEvent(QPaintEvent* /*event*/) {
    places();
    QPainter painter(this);
    painter.drawPixmap(0, 0, picture_);
    if (!pointedAt_ || places_[*pointedAt_].isEmpty())
        return;
    Canvas canvas(painter, *theme_);
    const QRectF place = places_[*pointedAt_];
    const bool round = style_ == SweepStyle::Lines && qFuzzyCompare(place.width(), place.height());
    canvas.frame(place.adjusted(-2, -2, 2, 2), theme_->text, round ? place.width() / 2 + 2 : 3, 2);
    const QString caption = captionOf(*pointedAt_);
    QRectF tip(0, place.top() > 40 ? place.top() - 34 : place.bottom() + 8,
               std::min(widthOf(caption, type::kStrong) + 22, 1.0 * width()), 26);
    tip.moveLeft(std::clamp(place.center().x() - tip.width() / 2, 0.0, width() - tip.width()));
    canvas.fill(tip, theme_->text, 6);
    canvas.label(tip, caption, type::kStrong, theme_->surface, Qt::AlignHCenter);
}

std::optional<std::size_t> SweepView::pointNear(QPointF position) {
    std::optional<std::size_t> nearest;
    double least = kSweepPointerReach;
    for (std::size_t point = 0; point < places().size(); ++point) {
        const QRectF& place = places_[point];
        const double distance =
            QLineF(position, place.center()).length() / (place.contains(position) ? 1000 : 1);
        if (!place.isEmpty() && distance <= least) {
            least = distance;
            nearest = point;
        }
    }
    return nearest;
}

void SweepView::pointAt(std::optional<std::size_t> point) {
    if (std::exchange(pointedAt_, point) == point)
        return;
    setCursor(point ? Qt::PointingHandCursor : Qt::ArrowCursor);
    setAccessibleDescription(point ? captionOf(*point) : QString());
    update();
}

void SweepView::mouseMoveEvent(QMouseEvent* event) {
    pointAt(pointNear(event->position()));
}

void SweepView::mouseReleaseEvent(QMouseEvent* event) {
    if (const auto point = pointNear(event->position()); point && event->button() == Qt::LeftButton)
        emit pointChosen(*point);
}

void SweepView::leaveEvent(QEvent* /*event*/) {
    pointAt(std::nullopt);
}

void SweepView::keyPressEvent(QKeyEvent* event) {
    const std::size_t count = sweep_.points.size();
    const std::size_t column = sweep_.axes.size() > 1 ? sweep_.axes.back().values.size() : 1;
    const std::map<int, std::size_t> moves{{Qt::Key_Right, column},
                                           {Qt::Key_Left, count - column},
                                           {Qt::Key_Up, 1},
                                           {Qt::Key_Down, count - 1}};
    if (count > 0 && moves.contains(event->key()))
        pointAt(pointedAt_ ? (*pointedAt_ + moves.at(event->key())) % count : 0);
    else if (pointedAt_ && (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter))
        emit pointChosen(*pointedAt_);
    else
        QWidget::keyPressEvent(event);
}

} // namespace warpscope
