#include "views/charts/chart_style.h"

#include <QChart>
#include <QGraphicsLayout>

#include <cmath>

namespace warpscope {

void styleChart(QChart& chart, const Theme& theme) {
    chart.setBackgroundVisible(false);
    chart.setAnimationOptions(QChart::NoAnimation);
    chart.layout()->setContentsMargins(0, 0, 0, 0);
    chart.setMargins({0, 4, 4, 0});
    chart.setTitleFont(sansFont(13, QFont::DemiBold));
    chart.setTitleBrush(theme.text);
    chart.legend()->setFont(sansFont(11));
    chart.legend()->setLabelColor(theme.muted);
    for (QAbstractAxis* axis : chart.axes()) {
        axis->setLabelsFont(sansFont(11));
        axis->setLabelsColor(theme.muted);
        axis->setTitleFont(sansFont(11, QFont::DemiBold));
        axis->setTitleBrush(theme.muted);
        axis->setLineVisible(false);
        axis->setGridLineColor(theme.border);
        axis->setGridLineVisible(axis->orientation() == Qt::Vertical);
        axis->setMinorGridLineVisible(false);
    }
}

double roundedAxisTop(double value) {
    if (value <= 2)
        return 2;
    const double decade = std::pow(10, std::floor(std::log10(value)));
    for (const double multiple : {1, 2, 4, 6, 8}) {
        if (value <= multiple * decade)
            return multiple * decade;
    }
    return 10 * decade;
}

} // namespace warpscope
