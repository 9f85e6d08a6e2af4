#include "views/charts/playback_chart.h"

#include "views/charts/chart_style.h"

#include <QCategoryAxis>
#include <QChartView>
#include <QLabel>
#include <QLineSeries>
#include <QScatterSeries>
#include <QVBoxLayout>

namespace warpscope {
namespace {

struct PlotLine {
    const char* name;
    QColor Theme::*colour;
};

constexpr std::array<std::array<PlotLine, PlaybackSeries::kLineCount>, 3> kPlotLines{{
    {{{"actual", &Theme::accent}, {"ideal", &Theme::hit}}},
    {{{"L1", &Theme::hit}, {"L2", &Theme::accent}}},
    {{{"L2", &Theme::accent}, {"DRAM", &Theme::miss}}},
}};

QString tickText(double value) {
    if (value >= 1e6)
        return QString::number(value / 1e6, 'g', 3) + "M";
    return value >= 1e4 ? QString::number(value / 1e3, 'g', 3) + "k" : QString::number(value);
}

void setTicks(QCategoryAxis& axis, double low, double high, const QString& suffix) {
    // Each label that comes or goes lays the chart out again, and most keystrokes change none.
    const QStringList labels = axis.categoriesLabels();
    if (!labels.isEmpty() && labels.last() == tickText(high) + suffix &&
        axis.endValue(labels.first()) == low && axis.endValue(labels.last()) == high)
        return;
    for (const QString& label : labels)
        axis.remove(label);
    // Room for the round markers, which the chart clips at its edges.
    const double margin = (high - low) * 0.04;
    // The edge of the range gets a grid line, so the top has no such room.
    axis.setRange(low - margin, axis.orientation() == Qt::Vertical ? high : high + margin);
    axis.setStartValue(low - 2 * margin);
    for (const double value : {low, std::floor((low + high) / 2), high})
        axis.append(tickText(value) + suffix, value);
}

QCategoryAxis* addTickAxis(QChart& chart, Qt::Alignment side) {
    auto* axis = new QCategoryAxis(&chart);
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    axis->setTruncateLabels(false);
    chart.addAxis(axis, side);
    return axis;
}

template <typename Series>
Series* addPlotSeries(QChart& chart) {
    auto* series = new Series(&chart);
    chart.addSeries(series);
    for (QAbstractAxis* axis : chart.axes())
        series->attachAxis(axis);
    return series;
}

} // namespace

PlaybackChart::PlaybackChart(QWidget* heading)
    : chart_(new QChart), requestAxis_(addTickAxis(*chart_, Qt::AlignBottom)),
      valueAxis_(addTickAxis(*chart_, Qt::AlignLeft)), legend_(new QLabel) {
    chart_->legend()->hide();
    for (Line& line : lines_)
        line.whole = addPlotSeries<QLineSeries>(*chart_);
    for (Line& line : lines_) {
        line.played = addPlotSeries<QLineSeries>(*chart_);
        line.head = addPlotSeries<QScatterSeries>(*chart_);
        line.head->setMarkerSize(8);
    }

    auto* view = new QChartView(chart_);
    view->setRenderHint(QPainter::Antialiasing);
    view->setProperty("role", "clear");
    view->setFocusPolicy(Qt::NoFocus);
    view->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    legend_->setFont(sansFont(11));
    legend_->setTextFormat(Qt::RichText);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    auto* top = new QHBoxLayout;
    top->addWidget(heading);
    top->addStretch();
    top->addWidget(legend_);
    layout->addLayout(top);
    layout->addWidget(view, 1);
    setMinimumHeight(120);
    restyle();
}

void PlaybackChart::setRun(std::shared_ptr<const Run> run) {
    if (run == run_)
        return;
    series_.reset();
    run_ = std::move(run);
    plotWhole();
}

void PlaybackChart::setKind(PlotKind kind) {
    if (std::exchange(kind_, kind) == kind)
        return;
    restyle();
    plotWhole();
}

void PlaybackChart::setPosition(RequestIndex index) {
    position_ = index;
    plotPlayed();
}

void PlaybackChart::setTheme(const Theme& theme) {
    theme_ = &theme;
    restyle();
}

QList<QPointF> PlaybackChart::playedPoints(int line) const {
    return lines_[line].played->points();
}

void PlaybackChart::showEvent(QShowEvent* /*event*/) {
    plotWhole();
}

void PlaybackChart::plotWhole() {
    if (!isVisible())
        return;
    const bool recorded = run_ && run_->recording;
    if (!series_)
        series_ = recorded ? PlaybackSeries(*run_) : PlaybackSeries();
    const RequestIndex first = recorded ? run_->recording->first() : 0;
    const RequestIndex end = std::max(recorded ? run_->recording->end() : 0, first + 1);
    double highest = 0;
    for (int line = 0; line < PlaybackSeries::kLineCount; ++line) {
        const QList<QPointF> points = series_->pointsUpTo(end - 1, kind_, line);
        for (const QPointF& point : points)
            highest = std::max(highest, point.y());
        lines_[line].whole->replace(points);
    }
    const bool rates = kind_ == PlotKind::HitRates;
    setTicks(*requestAxis_, static_cast<double>(first), static_cast<double>(end), {});
    setTicks(*valueAxis_, 0,
             roundedAxisTop(rates ? (highest == 0 ? 100 : std::min(highest * 1.05, 100.0))
                                  : highest * 1.05),
             rates ? "%" : "");
    plotPlayed();
}

void PlaybackChart::plotPlayed() {
    if (!isVisible() || !series_)
        return;
    for (int line = 0; line < PlaybackSeries::kLineCount; ++line) {
        const QList<QPointF> points = series_->pointsUpTo(position_, kind_, line);
        lines_[line].played->replace(points);
        lines_[line].head->replace(points.isEmpty() ? points : points.last(1));
    }
}

void PlaybackChart::restyle() {
    styleChart(*chart_, *theme_);
    chart_->setMargins({0, 8, 10, 0}); // The last labels overhang the plot.
    QString legend;
    for (int line = 0; line < PlaybackSeries::kLineCount; ++line) {
        const PlotLine& look = kPlotLines[static_cast<std::size_t>(kind_)][line];
        const QColor colour = theme_->*look.colour;
        const Qt::PenStyle dashes = line == 0 ? Qt::SolidLine : Qt::DotLine;
        lines_[line].whole->setPen({theme_->tint(colour, 0.3), 1.5, dashes, Qt::RoundCap});
        lines_[line].played->setPen({colour, 2, dashes, Qt::RoundCap});
        lines_[line].head->setPen(colour);
        lines_[line].head->setBrush(colour);
        legend += QString("&nbsp; <span style='color:%1'><b>%2</b> %3</span>")
                      .arg(colour.name(), line == 0 ? "—" : "···", look.name);
    }
    legend_->setText(legend);
}

} // namespace warpscope
