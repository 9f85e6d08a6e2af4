#pragma once

#include "views/scenes/scene.h"

#include <QWidget>

namespace warpscope {

/// Two Journeys side by side, each the same share of the way through its own request.
class JourneyPair : public QWidget {
    Q_OBJECT

public:
    enum Side { Pinned, Now };

    JourneyPair();

    /// The run may be null, and the request is clamped to its recording.
    void setSide(Side side, std::shared_ptr<const Run> run, const QString& label);
    void seek(Side side, std::optional<RequestIndex> request);
    void setFraction(double fraction);
    void setTheme(const Theme& theme);
    /// Null if the side has no requests.
    const Step* stepOf(Side side) const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Half {
        std::shared_ptr<const Run> run;
        QString label;
        std::optional<Playhead> playhead;
        bool unmatched = false; ///< It has no request to set beside the other's.
        std::vector<Stage> stages;
        Explanation explanation;
        SceneMemo memo;
    };

    SceneInput inputOf(Half& half) const;
    void paintHalf(QPainter& painter, const QRectF& area, Side side);

    std::array<Half, 2> halves_;
    double fraction_ = 1;
    const Theme* theme_ = &Theme::of(ThemeKind::Light);
};

} // namespace warpscope
