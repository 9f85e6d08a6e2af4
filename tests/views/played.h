#pragma once

// A snippet run and stepped, and ways to look at what a scene drew of it.

#include "views/scenes/scene.h"

#include <QImage>

namespace warpscope::test {

inline constexpr QSize kSmallCentre(680, 470);

struct Played {
    std::shared_ptr<const Run> run;
    std::shared_ptr<Playhead> playhead;

    /// Throws if the text has an error or makes no request.
    Played(const std::string& arch, const std::string& text, RequestIndex request = 0);
    SceneInput input() const;
};

struct Picture {
    QImage image;
    PaintedScene scene;

    Picture(View view, const SceneInput& input, QSize size = kSmallCentre,
            const SceneStyle& style = {});

    std::vector<HitRegion> regions(HitRegion::Kind kind) const;
    bool says(const QString& text) const;
    /// Texts that are cut short, leave the picture or run into each other.
    QStringList flaws() const;
};

} // namespace warpscope::test
