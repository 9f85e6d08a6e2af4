#include "views/charts/painted_chart.h"

#include "views/charts/chart_style.h"

#include <QCategoryAxis>
#include <QChart>
#include <QGraphicsLayout>
#include <QLineSeries>

namespace warpscope {
namespace {

QAbstractAxis* labelledAxis(const ChartAxis& description) {
    auto* axis = new QCategoryAxis;
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    axis->setTruncateLabels(false);
    axis->setTitleText(description.title.toHtmlEscaped());
    axis->setRange(description.low, description.high);
    axis->setStartValue(description.low - 1);
    for (const auto& [value, label] : description.ticks)
        axis->append(label.toHtmlEscaped(), value);
    return axis;
}

} // namespace

PaintedChart::PaintedChart(const QRectF& area, const ChartAxis& x, const ChartAxis& y,
                           const Theme& theme)
    : area_(area), chart_(new QChart), x_(labelledAxis(x)), y_(labelledAxis(y)) {
    scene_.addItem(chart_);
    chart_->legend()->hide();
    chart_->addAxis(x_, Qt::AlignBottom);
    chart_->addAxis(y_, Qt::AlignLeft);
    styleChart(*chart_, theme);
    chart_->setMargins({0, 8, 16, 0});
    ranges_ = {QPointF(x.low, y.low), QPointF(x.high, y.high)};
    // The axis would also draw lines at its two ends.
    y_->setGridLineVisible(false);
    for (const auto& tick : y.ticks)
        addLine({{x.low, tick.first}, {x.high, tick.first}}, QPen(theme.border, 1));
}

void PaintedChart::add(QAbstractSeries* series) {
    chart_->addSeries(series);
    series->attachAxis(x_);
    series->attachAxis(y_);
    // A series may widen the axes to suit itself.
    x_->setRange(ranges_.left(), ranges_.right());
    y_->setRange(ranges_.top(), ranges_.bottom());
}

void PaintedChart::addLine(const QList<QPointF>& points, const QPen& pen) {
    auto* series = new QLineSeries;
    series->replace(points);
    add(series);
    series->setPen(pen);
}

void PaintedChart::paint(QPainter& painter) {
    chart_->resize(area_.size());
    chart_->layout()->activate();
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    scene_.render(&painter, area_, QRectF(QPointF(), area_.size()));
    painter.restore();
}

QPointF PaintedChart::placeOf(QPointF value) const {
    const QRectF plot = chart_->plotArea().translated(area_.topLeft());
    return {plot.left() + (value.x() - ranges_.left()) / ranges_.width() * plot.width(),
            plot.bottom() - (value.y() - ranges_.top()) / ranges_.height() * plot.height()};
}

} // namespace warpscope
