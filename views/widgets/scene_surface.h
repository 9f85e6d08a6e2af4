#pragma once

#include "views/scenes/scene.h"
#include "views/widgets/shared_selection.h"

#include <QWidget>

namespace warpscope {

/// All that a SceneWidget was told to show.
struct SceneState {
    View view = View::Journey;
    std::shared_ptr<const Run> run;
    std::shared_ptr<const Playhead> playhead;
    std::shared_ptr<const WarpHistory> warps;
    Moment moment;
    ViewOptions options;
    const Theme* theme = &Theme::of(ThemeKind::Light);
    double textScale = 1;
    bool hideAnswer = false;
    bool dimmed = false;

    SceneInput input(const Selection& selection) const;
    /// Zooms about the request in view. Back at 1, it forgets any panning.
    ViewOptions zoomedBy(double factor) const;
};

/// Paints a scene, and turns the mouse into selections, tooltips, jumps, zooming and panning.
class SceneSurface : public QWidget {
    Q_OBJECT

public:
    SceneSurface(const SceneState& state, SharedSelection& selection, QWidget* parent);

    /// Call it when the state has changed in more than its moment.
    void invalidate();
    const PaintedScene& painted() const { return painted_; }

signals:
    void regionClicked(const warpscope::HitRegion& region);
    void optionsRequested(const warpscope::ViewOptions& options);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void showTooltip(QPoint position);
    void moveToNextLane(int direction);

    const SceneState& state_;
    SharedSelection& selection_;
    QList<QFont> fonts_ = loadedSceneFonts();
    SceneMemo memo_;
    PaintedScene painted_;
    QPointF pressedAt_;
    QPointF panWhenPressed_;
    bool dragged_ = false;
};

} // namespace warpscope
