#pragma once

#include "views/export/drawing.h"
#include "views/export/export_options.h"

#include <QImage>

namespace warpscope {

/// A drawing with its heading, caption and counters, laid out once for all its beats so that
/// nothing jumps. Sheet units are the scenes' own: a pixel of the window.
class Sheet {
public:
    /// Throws ExportError for options or sizes past the limits.
    Sheet(Drawing& drawing, const ExportOptions& options);

    Drawing& drawing() const { return drawing_; }
    const ExportOptions& options() const { return options_; }
    /// A diagram has one.
    const std::vector<Beat>& beats() const { return beats_; }
    const DrawingNotes& notes(std::size_t step = 0) const { return notes_[step]; }
    /// One line for a file's title field. It never gives away a hidden answer.
    QString title() const;
    /// Empty if the options leave it out.
    std::optional<EmbeddedScenario> scenario() const;

    QSizeF size() const { return layout_.size; }
    /// In CSS pixels, of which 96 make an inch.
    QSizeF pageSize() const { return pageSize_; }
    QSize pixelSize() const { return pixelSize_; }

    /// In sheet units.
    void paint(QPainter& painter, BeatTime time) const;
    QImage image(BeatTime time) const { return image(time, pixelSize_); }
    QImage image(BeatTime time, QSize pixels) const;

private:
    struct Layout {
        QSizeF size;
        QRectF heading;
        QRectF givens;
        QRectF picture;
        QRectF beat;
        QRectF caption;
        QRectF counters;
    };

    void chooseBeats();
    void chooseSize();
    void choosePixels();
    Layout fitted(double leastWidth, double aspect) const;
    /// For the given steps, and at least `leastHeight` high.
    Layout arranged(double width, double leastHeight, bool wordsBeside,
                    const std::vector<std::size_t>& steps) const;
    std::vector<std::size_t> allSteps() const;
    void paintWords(QPainter& painter, std::size_t beat) const;

    Drawing& drawing_;
    ExportOptions options_;
    DrawingStyle style_;
    std::vector<Beat> beats_;
    std::vector<std::size_t> drawingBeats_; ///< The drawing's own number for each of ours.
    std::vector<DrawingNotes> notes_;       ///< By step.
    bool namesBeats_ = false;
    Layout layout_;
    QSizeF pageSize_;
    QSize pixelSize_;
};

DrawingStyle styleFor(const ExportOptions& options);

} // namespace warpscope
