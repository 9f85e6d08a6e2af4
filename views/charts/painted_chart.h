#pragma once

#include "views/theme/canvas.h"

#include <QGraphicsScene>

class QAbstractAxis;
class QAbstractSeries;
class QChart;

namespace warpscope {

struct ChartAxis {
    QString title;
    double low = 0;
    double high = 1;
    std::vector<std::pair<double, QString>> ticks; ///< Rising. Plain text.
};

/// A Qt chart without a view, which any QPainter can take: a widget's or an export's. It must stay
/// on the GUI thread.
class PaintedChart {
public:
    PaintedChart(const QRectF& area, const ChartAxis& x, const ChartAxis& y, const Theme& theme);

    /// Takes ownership.
    void add(QAbstractSeries* series);
    void addLine(const QList<QPointF>& points, const QPen& pen);
    void paint(QPainter& painter);
    /// From values to the painter's coordinates, once it has been painted.
    QPointF placeOf(QPointF value) const;

private:
    QRectF area_;
    QRectF ranges_;
    QGraphicsScene scene_;
    QChart* chart_;
    QAbstractAxis* x_;
    QAbstractAxis* y_;
};

} // namespace warpscope
