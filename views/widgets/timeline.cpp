#include "views/widgets/timeline.h"

#include <QMouseEvent>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace warpscope {
namespace {

constexpr double kStripHeight = 24;
constexpr double kStripMargin = 6;
constexpr double kUnplayedStrength = 0.5;
constexpr RequestIndex kFewestInSight = 4;

} // namespace

Timeline::Timeline(QWidget* parent) : QWidget(parent) {
    setFocusPolicy(Qt::TabFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    setCursor(Qt::PointingHandCursor);
    setAccessibleName("Timeline");
}

void Timeline::setRun(std::shared_ptr<const Run> run) {
    if (run.get() == strip_.run())
        return;
    const RequestIndex oldLength = strip_.length();
    strip_ = CostStrip(std::move(run));
    // Another stretch of the same run keeps the zoom.
    if (strip_.length() != oldLength)
        showRange(0, strip_.length());
    position_ = std::min(position_, std::max<RequestIndex>(strip_.length(), 1) - 1);
    redraw();
}

void Timeline::setPosition(RequestIndex index, double fraction) {
    const int oldX = qRound(playheadX());
    const bool moved = std::exchange(position_, index) != index;
    fraction_ = std::clamp(fraction, 0.0, 1.0);
    const RequestIndex span = end_ - first_;
    if (moved && (index < first_ || index >= end_))
        showRange(index - std::min(index, span / 8), span);
    if (moved || accessibleDescription().isEmpty())
        setAccessibleDescription(strip_.describe(index, hideAnswer_));
    if (qRound(playheadX()) != oldX)
        update();
}

RequestIndex Timeline::position() const {
    return position_;
}

void Timeline::setTheme(const Theme& theme) {
    theme_ = &theme;
    redraw();
}

void Timeline::setHideAnswer(bool hide) {
    if (std::exchange(hideAnswer_, hide) == hide)
        return;
    setAccessibleDescription(strip_.describe(position_, hideAnswer_));
    redraw();
}

void Timeline::zoomBy(double factor) {
    zoomAbout(std::clamp(position_, first_, std::max(first_ + 1, end_) - 1), factor);
}

std::pair<RequestIndex, RequestIndex> Timeline::visibleRange() const {
    return {first_, end_};
}

QSize Timeline::sizeHint() const {
    return {480, 44};
}

void Timeline::zoomAbout(RequestIndex anchor, double factor) {
    if (first_ >= end_)
        return;
    const auto old = static_cast<double>(end_ - first_);
    const double wanted = factor < 1 ? std::ceil(old / factor) : std::floor(old / factor);
    const RequestIndex span = std::max(
        kFewestInSight, static_cast<RequestIndex>(std::min<double>(wanted, strip_.length())));
    const auto before =
        static_cast<RequestIndex>((static_cast<double>(anchor - first_) + 0.5) / old * span);
    showRange(anchor - std::min(anchor, before), span);
}

void Timeline::showRange(RequestIndex first, RequestIndex span) {
    span = std::min(span, strip_.length());
    first_ = std::min(first, strip_.length() - span);
    end_ = first_ + span;
    redraw();
}

void Timeline::redraw() {
    pictures_ = {};
    update();
}

QRectF Timeline::stripRect() const {
    return {kStripMargin, std::round((height() - kStripHeight) / 2), width() - 2 * kStripMargin,
            kStripHeight};
}

double Timeline::playheadX() const {
    const double played = static_cast<double>(position_) - static_cast<double>(first_) + fraction_;
    return stripRect().left() +
           stripRect().width() * std::clamp(played / std::max<double>(1, end_ - first_), -1.0, 2.0);
}

RequestIndex Timeline::requestAt(double x) const {
    const double share = std::clamp((x - stripRect().left()) / stripRect().width(), 0.0, 1.0);
    return std::min(first_ + static_cast<RequestIndex>(share * static_cast<double>(end_ - first_)),
                    std::max<RequestIndex>(end_, 1) - 1);
}

QPixmap Timeline::pictureAt(double strength) const {
    QPixmap picture(size() * devicePixelRatioF());
    picture.setDevicePixelRatio(devicePixelRatioF());
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    Canvas canvas(painter, *theme_);
    strip_.paint(canvas, stripRect(), first_, end_, {strength, hideAnswer_});
    return picture;
}

void Timeline::paintEvent(QPaintEvent* /*event*/) {
    if (pictures_[0].size() != size() * devicePixelRatioF())
        pictures_ = {pictureAt(kUnplayedStrength), pictureAt(1)};
    QPainter painter(this);
    const QRectF strip = stripRect();
    const double x = playheadX();
    const int split = qRound(x);
    painter.setClipRect(split, 0, width() - split, height());
    painter.drawPixmap(0, 0, pictures_[0]);
    painter.setClipRect(0, 0, std::max(0, split), height());
    painter.drawPixmap(0, 0, pictures_[1]);
    painter.setClipping(false);

    Canvas canvas(painter, *theme_);
    if (hasFocus())
        canvas.frame(strip.adjusted(-3, -3, 3, 3), theme_->accent, 7, 1.5);
    if (end_ - first_ < strip_.length()) {
        const double perRequest = strip.width() / static_cast<double>(strip_.length());
        const QRectF track(strip.left(), strip.bottom() + 5, strip.width(), 3);
        canvas.fill(track, theme_->border, 1.5);
        canvas.fill({track.left() + first_ * perRequest, track.top(),
                     std::max(4.0, (end_ - first_) * perRequest), 3},
                    theme_->muted, 1.5);
    }
    if (position_ >= first_ && position_ < end_) {
        canvas.fill({x - 1, strip.top() - 5, 2, strip.height() + 9}, theme_->text, 1);
        canvas.dot({x, strip.top() - 5}, 4, theme_->text);
    }
}

void Timeline::choose(RequestIndex index) {
    if (strip_.length() > 0)
        emit requestChosen(std::min(index, strip_.length() - 1));
}

bool Timeline::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const QString text = strip_.describe(requestAt(help->pos().x()), hideAnswer_);
    if (!text.isEmpty()) {
        QToolTip::showText(help->globalPos(),
                           "<div style='white-space:pre'>" + text.toHtmlEscaped() +
                               "\nDrag to scrub. The wheel zooms.</div>",
                           this);
    }
    return true;
}

void Timeline::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton)
        choose(requestAt(event->position().x()));
}

void Timeline::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons().testFlag(Qt::LeftButton) && requestAt(event->position().x()) != position_)
        choose(requestAt(event->position().x()));
}

void Timeline::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    showRange(0, strip_.length());
}

void Timeline::wheelEvent(QWheelEvent* event) {
    constexpr double kNotch = 120;
    const QPoint turn = event->angleDelta();
    if (std::abs(turn.x()) <= std::abs(turn.y())) {
        zoomAbout(requestAt(event->position().x()), std::pow(1.6, turn.y() / kNotch));
        return;
    }
    const RequestIndex span = end_ - first_;
    const auto shift =
        static_cast<RequestIndex>(std::ceil(std::abs(turn.x()) / kNotch * span / 10));
    showRange(turn.x() > 0 ? first_ - std::min(first_, shift) : first_ + shift, span);
}

void Timeline::keyPressEvent(QKeyEvent* event) {
    switch (event->key()) {
    case Qt::Key_Left:
        return choose(position_ - std::min<RequestIndex>(position_, 1));
    case Qt::Key_Right:
        return choose(position_ + 1);
    case Qt::Key_Home:
        return choose(0);
    case Qt::Key_End:
        return choose(strip_.length());
    case Qt::Key_Up:
        return zoomBy(2);
    case Qt::Key_Down:
        return zoomBy(0.5);
    default:
        QWidget::keyPressEvent(event);
    }
}

} // namespace warpscope
