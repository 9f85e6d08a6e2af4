#pragma once

#include "views/scenes/scene.h"

namespace warpscope::scenes {

/// The card under a picture, for SceneStyle::explanation. Without that it takes no room.
class ExplanationBox {
public:
    ExplanationBox(const SceneInput& input, const SceneStyle& style, double width);

    double heightWithGap() const;
    /// At the bottom of the area.
    void paint(Canvas& canvas, const QRectF& area) const;

private:
    QString headline_;
    QStringList detail_;
    QStringList fix_;
    std::optional<double> cost_;
};

} // namespace warpscope::scenes
