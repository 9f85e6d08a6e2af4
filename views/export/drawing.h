#pragma once

// Whatever can leave the program as a picture: a view, a comparison, a chart. A drawing paints only
// itself. The exporters put its title, settings, counters and caption around it.

#include "app/platform/embedded_scenario.h"
#include "views/theme/theme.h"

#include <QPainter>

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

namespace warpscope {

struct DrawingStyle {
    const Theme* theme = &Theme::of(ThemeKind::Light);
    bool legend = true;
    bool sourceLine = true;
    bool hideAnswer = false;
};

/// One stage of one step. A PDF has a page for each, and the player stops at each.
struct Beat {
    std::size_t step = 0; ///< From 0, rising by one.
    QString name;         ///< "transaction 2 of 4"
    QString caption;      ///< What happens in it.
    double seconds = 2;
    bool moves = false; ///< Whether the phase changes the picture.
};

inline bool endsStep(const std::vector<Beat>& beats, std::size_t beat) {
    return beat + 1 == beats.size() || beats[beat + 1].step != beats[beat].step;
}

struct BeatTime {
    std::size_t beat = 0;
    double phase = 1; ///< From 0 to 1.
};

struct StatedCounter {
    QString label;
    QString value;
    QString pluralLabel;   ///< Of a count, whose own label is singular for one.
    bool ofTheWay = false; ///< It tells what happens on the way, so an animation states it last.

    /// The same whatever the value.
    const QString& name() const { return pluralLabel.isEmpty() ? label : pluralLabel; }
};

/// What a worksheet's question cannot be answered without.
struct Givens {
    QStringList code;
    QString facts;
};

/// The words around one step. All are plain text, and any may be empty.
struct DrawingNotes {
    QString title;
    QString settings; ///< The GPU and its toggles: see settingsLine.
    QString position; ///< "Request 2 of 8"
    QString access;   ///< "load a[i]", if the picture does not show it.
    QString headline;
    QString detail;
    QString fix;
    QString question;         ///< Takes the place of the three above on a worksheet.
    bool pictureAsks = false; ///< With its answer hidden, it shows the question itself.
    QString description;      ///< The picture in words, for those who cannot see it.
    std::vector<StatedCounter> counters;
    Givens givens;      ///< On a worksheet only.
    int sourceLine = 0; ///< In the scenario's text, or zero.
    double cost = 1;    ///< Over the ideal. It colours the caption and the player's timeline.
};

class Drawing {
public:
    virtual ~Drawing() = default;

    /// At least one. A diagram shows the end of the first step.
    virtual std::vector<Beat> beats() { return {Beat{}}; }
    virtual DrawingNotes notes(std::size_t step) = 0;
    /// Apart from the notes, since they take time to work out.
    virtual Givens givens(std::size_t /*step*/) { return {}; }
    /// Where no size is asked for.
    virtual double preferredWidth() { return 880; }
    /// Widths run from about 520 for a paper's column to 1200 for a slide.
    virtual double heightFor(double width, std::size_t step, const DrawingStyle& style) = 0;
    /// How far it can be squeezed to fit a slide, which is better than smaller type.
    virtual double leastHeightFor(double width, std::size_t step, const DrawingStyle& style) {
        return heightFor(width, step, style);
    }
    /// The area is at least as high as that. Its background is already painted.
    virtual void paint(QPainter& painter, const QRectF& area, BeatTime time,
                       const DrawingStyle& style) = 0;
    /// What opening the exported file should restore.
    virtual std::optional<EmbeddedScenario> scenario() { return std::nullopt; }
};

/// A drawing that does not move, such as a chart or a table.
struct StillDrawing : Drawing {
    DrawingNotes words;
    std::optional<EmbeddedScenario> source;
    std::function<double(double width)> height = [](double width) {
        return std::max(width / 2, 280.0);
    };
    std::function<void(QPainter&, const QRectF&, const DrawingStyle&)> painting;

    DrawingNotes notes(std::size_t) override { return words; }
    double heightFor(double width, std::size_t, const DrawingStyle&) override {
        return height(width);
    }
    void paint(QPainter& painter, const QRectF& area, BeatTime,
               const DrawingStyle& style) override {
        painting(painter, area, style);
    }
    std::optional<EmbeddedScenario> scenario() override { return source; }
};

} // namespace warpscope
