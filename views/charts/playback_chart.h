#pragma once

#include "views/charts/playback_series.h"
#include "views/theme/theme.h"

#include <QWidget>

class QCategoryAxis;
class QChart;
class QLabel;
class QLineSeries;
class QScatterSeries;

namespace warpscope {

/// Two running totals by request: faint for the whole recording, and bold up to the request in
/// view.
class PlaybackChart : public QWidget {
    Q_OBJECT

public:
    /// The heading shares a line with the legend.
    explicit PlaybackChart(QWidget* heading);

    /// May be null.
    void setRun(std::shared_ptr<const Run> run);
    void setKind(PlotKind kind);
    void setPosition(RequestIndex index);
    void setTheme(const Theme& theme);

    /// The bold part of a line, as PlaybackSeries numbers them.
    QList<QPointF> playedPoints(int line) const;

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Line {
        QLineSeries* whole = nullptr;
        QLineSeries* played = nullptr;
        QScatterSeries* head = nullptr;
    };

    void plotWhole();
    void plotPlayed();
    void restyle();

    QChart* chart_;
    QCategoryAxis* requestAxis_;
    QCategoryAxis* valueAxis_;
    QLabel* legend_;
    std::array<Line, PlaybackSeries::kLineCount> lines_;

    std::shared_ptr<const Run> run_;
    std::optional<PlaybackSeries> series_; ///< Built when the chart is first seen with this run.
    PlotKind kind_ = PlotKind::Transactions;
    RequestIndex position_ = 0;
    const Theme* theme_ = &Theme::of(ThemeKind::Light);
};

} // namespace warpscope
