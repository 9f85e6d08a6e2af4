#include "views/charts/sweep_chart.h"

#include "model/report/what_if_output.h"
#include "views/charts/chart_style.h"
#include "views/charts/painted_chart.h"
#include "views/export/run_notes.h"
#include "views/theme/qt_text.h"

#include <QBarSeries>
#include <QBarSet>

#include <algorithm>
#include <cmath>

namespace warpscope {
namespace {

constexpr double kSweepLegendRow = 22;
constexpr double kSweepBarsWidth = 0.7;
constexpr std::size_t kMostMarkedPoints = 70;
constexpr std::size_t kMostLegendEntries = 20;

/// A sweep's points as a grid: columns run along the chart, and each row is a series.
class SweepGrid {
public:
    SweepGrid(const Sweep& sweep, const Metric& metric)
        : sweep_(sweep), metric_(metric),
          turned_(sweep.axes.size() > 1 && !sweep.axes[0].numeric() && sweep.axes[1].numeric()) {}

    const Metric& metric() const { return metric_; }
    const SweepAxis& across() const { return sweep_.axes[turned_ ? 1 : 0]; }
    const SweepAxis* down() const {
        return sweep_.axes.size() > 1 ? &sweep_.axes[turned_ ? 0 : 1] : nullptr;
    }
    std::size_t columns() const { return across().values.size(); }
    std::size_t rows() const { return sweep_.points.size() / columns(); }
    std::size_t pointAt(std::size_t row, std::size_t column) const {
        return turned_ ? row * columns() + column : column * rows() + row;
    }
    std::optional<double> valueAt(std::size_t row, std::size_t column) const {
        const std::optional<RunSummary>& summary = sweep_.points[pointAt(row, column)].summary;
        return summary ? metric_.of(*summary) : std::nullopt;
    }
    QString text(double value) const { return qtText(formatMetric(metric_.unit, value)); }

private:
    const Sweep& sweep_;
    const Metric& metric_;
    bool turned_;
};

/// Every so many labels, so that they do not touch.
std::size_t labelInterval(const SweepAxis& axis, double width) {
    double widest = 0;
    for (const std::string& value : axis.values)
        widest = std::max(widest, widthOf(qtText(value), type::kSmall));
    const double needed = (widest + 10) * static_cast<double>(axis.values.size());
    return std::bit_ceil(static_cast<std::size_t>(std::ceil(needed / std::max(width, 1.0))));
}

/// Values stand evenly apart, which makes a doubling axis logarithmic.
ChartAxis sweptAxis(SweepAxis swept, double width) {
    const double margin = swept.numeric() && swept.values.size() > 1 ? 0.25 : 0.5;
    if (swept.name == "arch") {
        swept.name = "GPU, by compute capability";
        for (std::string& value : swept.values) {
            if (!value.starts_with("sm_") || value.find('.') != std::string::npos)
                continue;
            const int capability = findGpu(value)->computeCapability;
            if (value == "sm_" + std::to_string(capability))
                value = std::to_string(capability / 10) + "." + std::to_string(capability % 10);
        }
    }
    ChartAxis axis{qtText(swept.name), -margin,
                   static_cast<double>(swept.values.size()) - 1 + margin};
    const std::size_t interval = labelInterval(swept, width - 96);
    const std::size_t first = swept.values.front() == "1" ? interval - 1 : 0;
    for (std::size_t column = first; column < swept.values.size(); column += interval)
        axis.ticks.emplace_back(column, qtText(swept.values[column]));
    return axis;
}

double roundTop(const Metric& metric, double largest) {
    if (metric.unit == Metric::Unit::Share)
        return std::max(1.0, largest);
    const bool small = metric.unit == Metric::Unit::Ratio || metric.unit == Metric::Unit::Factor;
    if (metric.unit == Metric::Unit::Bytes || small ||
        (metric.unit == Metric::Unit::Count && largest <= 64))
        return std::max(4.0, std::exp2(std::ceil(std::log2(largest))));
    const double unit = metric.unit == Metric::Unit::Seconds ? 1e-9 : 1;
    return roundedAxisTop(largest / unit) * unit;
}

ChartAxis metricAxis(const SweepGrid& grid, double largest) {
    constexpr int kSteps = 4;
    const double top = roundTop(grid.metric(), largest);
    ChartAxis axis{qtText(grid.metric().label), -0.015 * top, 1.03 * top, {{0, "0"}}};
    for (int step = 1; step <= kSteps; ++step)
        axis.ticks.emplace_back(top * step / kSteps, grid.text(top * step / kSteps));
    return axis;
}

/// Lines often coincide, so they differ in their dashes too, and the later ones are thinner.
QPen seriesPen(const Theme& theme, std::size_t row, std::size_t rows) {
    constexpr std::array kDashes{Qt::SolidLine, Qt::DashLine, Qt::SolidLine, Qt::DotLine,
                                 Qt::DashDotLine};
    const double width =
        rows > 1 ? 3.2 - 1.6 * static_cast<double>(row) / static_cast<double>(rows - 1) : 2.4;
    return {theme.group(row), width, kDashes[row % kDashes.size()], Qt::FlatCap, Qt::RoundJoin};
}

/// Returns the height that it took.
double paintSweepLegend(Canvas& canvas, const QRectF& area, const SweepGrid& grid) {
    if (grid.down() == nullptr || grid.rows() > kMostLegendEntries)
        return 0;
    constexpr double kSample = 26;
    QPointF corner = area.topLeft();
    for (std::size_t row = 0; row < grid.rows(); ++row) {
        const QString label = qtText(labelOf(*grid.down(), grid.down()->values[row]));
        const double width = std::min(kSample + 6 + widthOf(label, type::kSmall) + 2, area.width());
        if (corner.x() + width > area.right())
            corner = {area.left(), corner.y() + kSweepLegendRow};
        const QPointF start = corner + QPointF(0, kSweepLegendRow / 2);
        QPen pen = seriesPen(canvas.theme(), row, grid.rows());
        if (!grid.across().numeric())
            pen = QPen(pen.color(), 10, Qt::SolidLine, Qt::FlatCap);
        canvas.painter().strokePath(
            [&] {
                QPainterPath path(start);
                path.lineTo(start + QPointF(kSample, 0));
                return path;
            }(),
            pen);
        canvas.label({corner.x() + kSample + 6, corner.y(), width - kSample - 6, kSweepLegendRow},
                     label, type::kSmall, canvas.theme().text);
        corner.rx() += width + 16;
    }
    return corner.y() + kSweepLegendRow + 4 - area.top();
}

void addSweepLines(PaintedChart& chart, const SweepGrid& grid, const Theme& theme) {
    for (std::size_t row = 0; row < grid.rows(); ++row) {
        QList<QPointF> points;
        for (std::size_t column = 0; column < grid.columns(); ++column) {
            if (const std::optional<double> value = grid.valueAt(row, column))
                points.append({static_cast<double>(column), *value});
        }
        chart.addLine(points, seriesPen(theme, row, grid.rows()));
    }
}

void addSweepBars(PaintedChart& chart, const SweepGrid& grid, const Theme& theme) {
    auto* bars = new QBarSeries;
    bars->setBarWidth(kSweepBarsWidth);
    for (std::size_t row = 0; row < grid.rows(); ++row) {
        auto* set = new QBarSet({});
        for (std::size_t column = 0; column < grid.columns(); ++column)
            set->append(grid.valueAt(row, column).value_or(0));
        set->setBrush(theme.group(row));
        set->setPen(theme.surface);
        bars->append(set);
    }
    chart.add(bars);
}

void paintSeries(Canvas& canvas, QRectF area, const SweepGrid& grid, double largest,
                 SweepPlaces& places) {
    const Theme& theme = canvas.theme();
    area.setTop(area.top() + paintSweepLegend(canvas, area, grid));
    const bool lines = grid.across().numeric();
    PaintedChart chart(area, sweptAxis(grid.across(), area.width()), metricAxis(grid, largest),
                       theme);
    (lines ? addSweepLines : addSweepBars)(chart, grid, theme);
    chart.paint(canvas.painter());

    const double barWidth = kSweepBarsWidth / static_cast<double>(grid.rows());
    for (std::size_t row = 0; row < grid.rows(); ++row) {
        for (std::size_t column = 0; column < grid.columns(); ++column) {
            const std::optional<double> value = grid.valueAt(row, column);
            if (!value)
                continue;
            const auto x = static_cast<double>(column);
            const QPointF centre = chart.placeOf({x, *value});
            const double left = x - kSweepBarsWidth / 2 + barWidth * static_cast<double>(row);
            places[grid.pointAt(row, column)] =
                lines ? QRectF(centre - QPointF(6, 6), QSizeF(12, 12))
                      : QRectF(chart.placeOf({left, *value}) - QPointF(0, 2),
                               chart.placeOf({left + barWidth, 0}));
            if (lines && grid.columns() <= kMostMarkedPoints)
                canvas.dot(centre, seriesPen(theme, row, grid.rows()).widthF() / 2 + 1.8,
                           theme.group(row));
        }
    }
}

/// The worse the value, the stronger the colour of cost.
struct HeatScale {
    double low = 0;
    double high = 0;
    bool lowIsGood = true;

    QColor colourOf(const Theme& theme, double value) const {
        // Over a wide range, each doubling takes an equal step.
        const bool wide = low > 0 && high > 4 * low;
        const double share = wide         ? std::log(value / low) / std::log(high / low)
                             : high > low ? (value - low) / (high - low)
                             : lowIsGood  ? 0
                                          : 1;
        return colourAt(theme, share);
    }

    QColor colourAt(const Theme& theme, double share) const {
        return mix(theme.tint(theme.hit, 0.14), theme.miss, lowIsGood ? share : 1 - share);
    }
};

void paintHeatLegend(Canvas& canvas, const QRectF& row, const SweepGrid& grid,
                     const HeatScale& scale) {
    constexpr int kSwatches = 8;
    constexpr double kSwatchWidth = 16;
    const Theme& theme = canvas.theme();
    double left =
        row.left() + canvas.label(row, qtText(grid.metric().label), type::kLabel, theme.muted) + 16;
    left += canvas.label({QPointF(left, row.top()), row.bottomRight()}, grid.text(scale.low),
                         type::kSmall, theme.text) +
            6;
    for (int swatch = 0; swatch < kSwatches; ++swatch, left += kSwatchWidth) {
        canvas.fill({left, row.center().y() - 5, kSwatchWidth, 10},
                    scale.colourAt(theme, 1.0 * swatch / (kSwatches - 1)));
    }
    canvas.label({QPointF(left + 6, row.top()), row.bottomRight()}, grid.text(scale.high),
                 type::kSmall, theme.text);
}

/// Paints the names of rows and columns, and returns the room for the cells.
QRectF paintHeatAxes(Canvas& canvas, const QRectF& area, const SweepGrid& grid) {
    const Theme& theme = canvas.theme();
    QStringList names;
    double nameWidth = 0;
    for (std::size_t row = 0; grid.down() != nullptr && row < grid.rows(); ++row) {
        names << qtText(labelOf(*grid.down(), grid.down()->values[row]));
        nameWidth = std::min(std::max(nameWidth, widthOf(names.last(), type::kSmall) + 10),
                             area.width() / 3);
    }
    const QRectF cells = area.adjusted(nameWidth, kSweepLegendRow + 8, -8, -40);
    const double height = cells.height() / static_cast<double>(grid.rows());
    const auto rowInterval = static_cast<qsizetype>(std::ceil(13 / std::max(height, 0.01)));
    for (qsizetype row = 0; row < names.size(); row += rowInterval) {
        canvas.label({area.left(), cells.bottom() - (static_cast<double>(row) + 0.5) * height - 7,
                      nameWidth - 8, 14},
                     names[row], type::kSmall, theme.muted, Qt::AlignRight);
    }
    const ChartAxis axis = sweptAxis(grid.across(), cells.width() + 96);
    const double width = cells.width() / static_cast<double>(grid.columns());
    for (const auto& [column, label] : axis.ticks) {
        canvas.label({cells.left() + (column + 0.5) * width - 60, cells.bottom() + 4, 120, 14},
                     label, type::kSmall, theme.muted, Qt::AlignHCenter);
    }
    canvas.label({cells.left(), cells.bottom() + 22, cells.width(), 16}, axis.title, type::kLabel,
                 theme.muted, Qt::AlignHCenter);
    return cells;
}

void paintHeatMap(Canvas& canvas, QRectF area, const SweepGrid& grid, double largest,
                  SweepPlaces& places) {
    const Theme& theme = canvas.theme();
    HeatScale scale{largest, largest, grid.metric().better == Metric::Better::Lower};
    for (std::size_t at = 0; at < places.size(); ++at)
        scale.low = std::min(
            scale.low, grid.valueAt(at / grid.columns(), at % grid.columns()).value_or(largest));
    paintHeatLegend(canvas, {area.topLeft(), QSizeF(area.width(), kSweepLegendRow)}, grid, scale);

    const QRectF cells = paintHeatAxes(canvas, area, grid);
    const QSizeF size(cells.width() / static_cast<double>(grid.columns()),
                      cells.height() / static_cast<double>(grid.rows()));
    const double gap = std::min(size.width(), size.height()) >= 8 ? 1 : 0;
    for (std::size_t row = 0; row < grid.rows(); ++row) {
        for (std::size_t column = 0; column < grid.columns(); ++column) {
            const QRectF cell(
                QPointF(cells.left() + size.width() * static_cast<double>(column),
                        cells.bottom() - size.height() * static_cast<double>(row + 1)),
                size);
            const std::optional<double> value = grid.valueAt(row, column);
            const QColor colour = value ? scale.colourOf(theme, *value) : theme.inset;
            canvas.fill(cell.adjusted(0, 0, -gap, -gap), colour, 2 * gap);
            if (!value)
                continue;
            places[grid.pointAt(row, column)] = cell;
            if (size.height() >= 13 && size.width() >= 16)
                canvas.fittedLabel(cell, grid.text(*value), type::kSmall, theme.textOn(colour));
        }
    }
}

} // namespace

SweepStyle usualStyle(const std::vector<SweepAxis>& axes) {
    const bool crowded = axes.size() > 1 && std::min(axes[0].values.size(), axes[1].values.size()) >
                                                Theme::kGroupCount;
    const bool manySeries = axes.size() > 1 && axes[1].numeric() && axes[0].numeric() &&
                            axes[1].values.size() > Theme::kGroupCount;
    return crowded || manySeries ? SweepStyle::HeatMap : SweepStyle::Lines;
}

SweepPlaces paintSweep(QPainter& painter, const QRectF& area, const Sweep& sweep,
                       const Metric& metric, SweepStyle style, const Theme& theme) {
    SweepPlaces places(sweep.points.size());
    if (sweep.axes.empty() || places.empty())
        return places;
    Canvas canvas(painter, theme);
    (style == SweepStyle::HeatMap ? paintHeatMap : paintSeries)(
        canvas, area, SweepGrid(sweep, metric), sweep.largest(metric), places);
    return places;
}

std::unique_ptr<Drawing> drawingOfSweep(const Sweep& sweep, const Metric& metric, SweepStyle style,
                                        const Scenario& scenario) {
    auto drawing = std::make_unique<StillDrawing>();
    QStringList names;
    for (const SweepAxis& axis : sweep.axes)
        names << (axis.name == "arch" ? "GPU" : qtText(axis.name));
    DrawingNotes& words = drawing->words;
    words.title = QString("%1 by %2").arg(qtText(metric.label), names.join(" and "));
    words.settings = qtText(describeSweep(sweep, scenario));
    words.position = qtText(caveatsOf(sweep, {metric}));
    words.description = words.title;
    Run whole{scenario};
    whole.scenario.filesRead = std::make_shared<FileLog>();
    for (const SweepPoint& point : sweep.points) {
        if (point.filesRead)
            whole.scenario.filesRead->addAll(*point.filesRead);
    }
    drawing->source = scenarioToEmbed(whole);
    drawing->painting = [sweep, metric, style](QPainter& painter, const QRectF& area,
                                               const DrawingStyle& look) {
        Canvas(painter, *look.theme).card(area);
        paintSweep(painter, area.adjusted(16, 12, -8, -8), sweep, metric, style, *look.theme);
    };
    return drawing;
}

} // namespace warpscope
