#pragma once

#include "views/charts/sweep_chart.h"

#include <QPixmap>
#include <QWidget>

namespace warpscope {

/// A sweep's chart, whose points can be chosen with the mouse, or with the arrow keys and Enter.
class SweepView : public QWidget {
    Q_OBJECT

public:
    SweepView();

    void present(Sweep sweep, Metric metric, SweepStyle style, const Theme& theme);
    const Sweep& sweep() const { return sweep_; }
    const Metric& shownMetric() const { return metric_; }
    SweepStyle sweepStyle() const { return style_; }
    /// Where the points are in this widget.
    const SweepPlaces& places();

signals:
    void pointChosen(std::size_t point);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    std::optional<std::size_t> pointNear(QPointF position);
    void pointAt(std::optional<std::size_t> point);
    QString captionOf(std::size_t point) const;

    Sweep sweep_;
    Metric metric_;
    SweepStyle style_ = SweepStyle::Lines;
    const Theme* theme_ = &Theme::of(ThemeKind::Light);
    QPixmap picture_; ///< So that pointing does not build the chart again.
    SweepPlaces places_;
    std::optional<std::size_t> pointedAt_;
};

} // namespace warpscope
