#include "tests/views/played.h"

#include <algorithm>

namespace warpscope::test {

Played::Played(const std::string& arch, const std::string& text, RequestIndex request) {
    Scenario scenario{text};
    scenario.overrides.settings.arch = arch;
    scenario.overrides.settings.compiler = Compiler::Builtin;
    run = std::make_shared<const Run>(simulate(scenario, {.record = true}));
    if (run->failed() || !run->recording || run->recording->end() == 0)
        throw std::runtime_error(run->diagnostics.empty() ? "no request"
                                                          : run->diagnostics.back().message);
    playhead = std::make_shared<Playhead>(run->recording);
    playhead->seek(request);
}

SceneInput Played::input() const {
    return {run.get(), &playhead->step(), &playhead->caches()};
}

Picture::Picture(View view, const SceneInput& input, QSize size, const SceneStyle& style)
    : image(size, QImage::Format_ARGB32_Premultiplied) {
    image.fill(Qt::transparent);
    QPainter painter(&image);
    scene = paintScene(painter, image.rect(), view, input, style);
}

std::vector<HitRegion> Picture::regions(HitRegion::Kind kind) const {
    std::vector<HitRegion> found = scene.regions;
    std::erase_if(found, [kind](const HitRegion& region) { return region.kind != kind; });
    return found;
}

bool Picture::says(const QString& text) const {
    return std::any_of(scene.texts.begin(), scene.texts.end(),
                       [&](const DrawnText& drawn) { return drawn.text == text; });
}

QStringList Picture::flaws() const {
    QStringList flaws;
    const QRectF whole = QRectF(image.rect()).adjusted(-0.5, -0.5, 0.5, 0.5);
    for (auto text = scene.texts.begin(); text != scene.texts.end(); ++text) {
        if (text->elided || !whole.contains(text->bounds))
            flaws.append("clipped: " + text->text);
        const QRectF core = text->bounds.adjusted(0.3, 0.3, -0.3, -0.3);
        for (auto other = scene.texts.begin(); other != text; ++other) {
            if (core.intersects(other->bounds))
                flaws.append("overlapping: " + other->text + " and " + text->text);
        }
    }
    for (const HitRegion& region : scene.regions) {
        if (!whole.contains(region.rect))
            flaws.append("a region leaves the picture");
    }
    return flaws;
}

} // namespace warpscope::test
