#pragma once

#include "model/simulation/simulate.h"
#include "views/theme/theme.h"

#include <QWidget>

namespace warpscope {

/// A run's requests from left to right, coloured by cost. Drag or use the arrow keys to scrub, turn
/// the wheel to zoom, and double-click to see it all again.
class Timeline : public QWidget {
    Q_OBJECT

public:
    explicit Timeline(QWidget* parent = nullptr);
    ~Timeline() override;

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
};

} // namespace warpscope
