#pragma once

#include "views/theme/theme.h"

#include <QHash>
#include <QPainter>
#include <QPainterPath>

#include <cmath>
#include <vector>

namespace warpscope {

struct TypeStyle {
    int pixels = 12;
    QFont::Weight weight = QFont::Normal;
    bool mono = false;
};

/// The type scale.
namespace type {
inline constexpr TypeStyle kFigure{24, QFont::Bold};
inline constexpr TypeStyle kTitle{15, QFont::Bold};
inline constexpr TypeStyle kBody{13};
inline constexpr TypeStyle kStrong{13, QFont::DemiBold};
inline constexpr TypeStyle kCode{13, QFont::Normal, true};
inline constexpr TypeStyle kSmall{11};
inline constexpr TypeStyle kLabel{11, QFont::DemiBold};
inline constexpr TypeStyle kAddress{11, QFont::Normal, true};
inline constexpr TypeStyle kTiny{9, QFont::Medium};
} // namespace type

struct DrawnText {
    QRectF bounds; ///< From the top of the capitals to the baseline.
    QString text;
    bool elided = false;
};

/// Finding a face takes half a millisecond for each size and weight, which would fall on a view's
/// first frame. This finds those that scenes use. They stay loaded while the list lives.
QList<QFont> loadedSceneFonts();

double widthOf(const QString& text, TypeStyle style);
/// Breaks at spaces.
QStringList wrapped(const QString& text, TypeStyle style, double width);

/// The shapes that all pictures are made of. It uses no clipping, gradient or image on vector
/// devices, so SVG and PDF get plain shapes and real text. It restores the painter when it ends.
class Canvas {
public:
    Canvas(QPainter& painter, const Theme& theme);
    ~Canvas();
    Canvas(const Canvas&) = delete;
    Canvas& operator=(const Canvas&) = delete;

    QPainter& painter() {
        currentFont_ = -1;
        return painter_;
    }
    const Theme& theme() const { return theme_; }
    /// One pixel of the device, in the painter's units.
    double pixelSize() const { return 1 / std::abs(painter_.deviceTransform().m11()); }
    /// Appends every text drawn from now on.
    void logTextsTo(std::vector<DrawnText>* log) { log_ = log; }

    void fill(const QRectF& rect, const QColor& colour, double radius = 0);
    /// Drawn inside the rectangle.
    void frame(const QRectF& rect, const QColor& colour, double radius = 0, double width = 1);
    void dashedFrame(const QRectF& rect, const QColor& colour, double radius = 0);
    void card(const QRectF& rect);
    /// The pattern of waste.
    void hatch(const QRectF& rect, const QColor& colour);
    void line(QPointF from, QPointF to, const QColor& colour, double width = 1);
    void arrow(QPointF from, QPointF to, const QColor& colour, double width = 1.5);
    void stroke(const QPainterPath& path, const QColor& colour, double width = 1);
    void dot(QPointF centre, double radius, const QColor& colour);

    /// One line, centred vertically and elided to fit. Returns the width that it took.
    double label(const QRectF& rect, const QString& text, TypeStyle style, const QColor& colour,
                 Qt::Alignment alignment = Qt::AlignLeft);
    /// A label whose digits all take the same width, for numbers that change.
    double figures(const QRectF& rect, const QString& text, TypeStyle style, const QColor& colour,
                   Qt::Alignment alignment = Qt::AlignRight);
    /// Centred, in the largest size up to the style's that fits. Nothing if none is legible.
    void fittedLabel(const QRectF& rect, const QString& text, TypeStyle style,
                     const QColor& colour);
    /// Coloured text on a wash of the same colour.
    void pill(const QRectF& rect, const QString& text, const QColor& colour);

private:
    void roundedShape(const QRectF& rect, const QColor& colour, double radius, double frameWidth);
    void record(const QRectF& line, const QString& text, TypeStyle style, bool elided);
    void drawTextAt(QPointF baseline, const QString& text, TypeStyle style, const QColor& colour);

    QPainter& painter_;
    const Theme& theme_;
    bool raster_ = false;
    QHash<int, QFont> fonts_;
    int currentFont_ = -1;
    std::vector<DrawnText>* log_ = nullptr;
};

} // namespace warpscope
