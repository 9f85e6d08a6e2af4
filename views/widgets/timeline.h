#pragma once

#include "views/widgets/cost_strip.h"

#include <QWidget>

namespace warpscope {

/// A run's requests from left to right, coloured by cost. Drag or use the arrow keys to scrub, turn
/// the wheel to zoom, and double-click to see it all again.
class Timeline : public QWidget {
    Q_OBJECT

public:
    explicit Timeline(QWidget* parent = nullptr);

    /// May be null.
    void setRun(std::shared_ptr<const Run> run);
    /// `fraction` is how much of the request has played. It emits nothing.
    void setPosition(RequestIndex index, double fraction = 1);
    RequestIndex position() const;
    void setTheme(const Theme& theme);
    void setHideAnswer(bool hide);
    /// About the position. A factor above 1 closes in.
    void zoomBy(double factor);
    /// The first request in sight and one past the last.
    std::pair<RequestIndex, RequestIndex> visibleRange() const;

    QSize sizeHint() const override;

signals:
    /// It may lie outside the recording: the owner then records that stretch.
    void requestChosen(warpscope::RequestIndex index);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void zoomAbout(RequestIndex anchor, double factor);
    void showRange(RequestIndex first, RequestIndex span);
    void redraw();
    void choose(RequestIndex index);
    QRectF stripRect() const;
    double playheadX() const;
    RequestIndex requestAt(double x) const;
    QPixmap pictureAt(double strength) const;

    CostStrip strip_{nullptr};
    const Theme* theme_ = &Theme::of(ThemeKind::Light);
    bool hideAnswer_ = false;
    RequestIndex position_ = 0;
    double fraction_ = 1;
    RequestIndex first_ = 0;
    RequestIndex end_ = 0;
    std::array<QPixmap, 2> pictures_; ///< Unplayed and played, so that a frame is two copies.
};

} // namespace warpscope
