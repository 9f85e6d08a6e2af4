#include "views/export/svg_device.h"

#include "views/export/markup.h"
#include "views/export/svg_shapes.h"
#include "views/theme/theme.h"

#include <QBuffer>
#include <QCryptographicHash>
#include <QPaintEngine>
#include <QPixmap>

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace warpscope {
namespace {

constexpr int kSvgDotsPerInch = 96;
/// Longer texts state their width, so that a substitute font cannot overrun its place.
constexpr int kLongestFreeText = 3;

/// QPainter turns what is left out into images.
QPaintEngine::PaintEngineFeatures svgFeatures() {
    return QPaintEngine::PaintEngineFeatures(QPaintEngine::AllFeatures) &
           ~(QPaintEngine::PatternBrush | QPaintEngine::RadialGradientFill |
             QPaintEngine::ConicalGradientFill | QPaintEngine::PerspectiveTransform);
}

} // namespace

class SvgDevice::Engine : public QPaintEngine {
public:
    Engine() : QPaintEngine(svgFeatures()) {}

    using QPaintEngine::drawLines;
    using QPaintEngine::drawPolygon;

    SvgContent takeContent() { return std::exchange(content_, {}); }

    bool begin(QPaintDevice*) override {
        clips_.clear();
        return true;
    }
    bool end() override { return true; }
    Type type() const override { return SVG; }

    void updateState(const QPaintEngineState& changed) override {
        if (changed.state().testFlag(DirtyClipPath)) {
            setClip(changed.clipPath(), changed);
        } else if (changed.state().testFlag(DirtyClipRegion)) {
            QPainterPath region;
            region.addRegion(changed.clipRegion());
            setClip(region, changed);
        }
    }

    void drawPath(const QPainterPath& path) override { addPath(path, state->brush()); }

    void drawLines(const QLineF* lines, int count) override {
        QPainterPath path;
        for (const QLineF* line = lines; line != lines + count; ++line) {
            path.moveTo(line->p1());
            path.lineTo(line->p2());
        }
        addPath(path, Qt::NoBrush);
    }

    void drawPolygon(const QPointF* points, int count, PolygonDrawMode mode) override {
        QPainterPath path;
        path.addPolygon(QList<QPointF>(points, points + count));
        path.setFillRule(mode == WindingMode ? Qt::WindingFill : Qt::OddEvenFill);
        if (mode != PolylineMode)
            path.closeSubpath();
        addPath(path, mode == PolylineMode ? QBrush() : state->brush());
    }

    void drawPixmap(const QRectF& target, const QPixmap& pixmap, const QRectF& source) override {
        QBuffer png;
        pixmap.copy(source.toRect()).save(&png, "PNG");
        add(fmt::format(R"(<image{}{}{}{}{}{} preserveAspectRatio="none" )"
                        R"(xlink:href="data:image/png;base64,{}"/>)",
                        svgAttribute("x", target.x()), svgAttribute("y", target.y()),
                        svgAttribute("width", target.width()),
                        svgAttribute("height", target.height()), svgTransform(state->transform()),
                        svgAttribute("opacity", state->opacity()),
                        png.data().toBase64().toStdString()),
            state->transform().mapRect(target));
    }

    void drawTextItem(const QPointF& baseline, const QTextItem& item) override {
        const QString text = item.text();
        if (text.isEmpty()) { // Bare glyphs can only be outlines.
            QPaintEngine::drawTextItem(baseline, item);
            return;
        }
        if (text.trimmed().isEmpty() || !isVisible(state->pen().color()))
            return;
        const QTransform transform = state->transform();
        const bool upright = transform.type() <= QTransform::TxScale && transform.m11() > 0 &&
                             std::abs(transform.m11() - transform.m22()) < 1e-3;
        const double scale = upright ? transform.m11() : 1;
        const QPointF at = upright ? transform.map(baseline) : baseline;

        std::string attributes = svgAttribute("x", at.x()) + svgAttribute("y", at.y()) +
                                 fontAttributes(item.font(), scale) +
                                 svgPaint("fill", state->pen().color(), state->opacity());
        if (!upright)
            attributes += svgTransform(transform);
        // Chromium keeps spaces only where the text's own element asks for it.
        if (text != text.simplified())
            attributes += R"( xml:space="preserve")";
        if (text.size() > kLongestFreeText)
            attributes += svgAttribute("textLength", item.width() * scale) +
                          R"( lengthAdjust="spacingAndGlyphs")";
        add(fmt::format("<text{}>{}</text>", attributes, escapedMarkup(text)),
            transform.mapRect(QRectF(baseline.x(), baseline.y() - item.ascent(), item.width(),
                                     item.ascent() + item.descent())));
    }

private:
    void setClip(const QPainterPath& path, const QPaintEngineState& changed) {
        if (changed.clipOperation() != Qt::IntersectClip)
            clips_.clear();
        if (changed.clipOperation() != Qt::NoClip)
            clips_.push_back(changed.transform().map(path));
    }

    bool isVisible(const QColor& colour) const {
        return colour.alphaF() * state->opacity() > 0.005;
    }

    std::string fontAttributes(const QFont& font, double scale) const {
        const double pixels =
            font.pixelSize() > 0 ? font.pixelSize() : font.pointSizeF() * kSvgDotsPerInch / 72;
        std::string attributes = svgAttribute("font-size", pixels * scale);
        if (const std::string families = svgFontFamilies(font); families != rootFamilies_)
            attributes += fmt::format(R"( font-family="{}")", families);
        if (font.weight() != QFont::Normal)
            attributes += svgAttribute("font-weight", font.weight());
        if (font.italic())
            attributes += R"( font-style="italic")";
        if (font.letterSpacingType() == QFont::AbsoluteSpacing && font.letterSpacing() != 0)
            attributes += svgAttribute("letter-spacing", font.letterSpacing() * scale);
        return attributes;
    }

    std::string fillAttributes(const QBrush& brush) {
        if (brush.style() == Qt::LinearGradientPattern) {
            const auto& gradient = *static_cast<const QLinearGradient*>(brush.gradient());
            return fmt::format(
                R"~( fill="url(#{})"{})~",
                define("linearGradient",
                       svgGradientBody(gradient, brush.transform() * state->transform())),
                svgAttribute("fill-opacity", state->opacity()));
        }
        if (brush.style() == Qt::NoBrush || !isVisible(brush.color()))
            return "";
        return svgPaint("fill", brush.color(), state->opacity());
    }

    void addPath(const QPainterPath& path, const QBrush& brush) {
        const QPen pen = state->pen();
        const double scale = std::sqrt(std::abs(state->transform().determinant()));
        const bool stroked = pen.style() != Qt::NoPen && isVisible(pen.color());
        const std::string paint =
            fillAttributes(brush) + (stroked ? svgStroke(pen, scale, state->opacity()) : "");
        if (paint.empty() || path.isEmpty())
            return;
        const QPainterPath placed = state->transform().map(path);
        const double reach = stroked ? std::max(pen.widthF() * scale, 1.0) / 2 : 0;
        add(svgOpenShape(placed) + paint + "/>",
            placed.controlPointRect().adjusted(-reach, -reach, reach, reach));
    }

    /// Only the clips that cut the shape are written.
    void add(std::string shape, const QRectF& bounds) {
        if (painter()->hasClipping()) {
            for (const QPainterPath& clip : clips_) {
                if (!clip.controlPointRect().intersects(bounds))
                    return;
                if (!clip.contains(bounds))
                    shape = fmt::format(R"~(<g clip-path="url(#{})">{}</g>)~",
                                        define("clipPath", ">" + svgOpenShape(clip) + "/>"), shape);
            }
        }
        content_.shapes.push_back(std::move(shape));
    }

    /// The id follows from the content, so figures on one page cannot disturb each other.
    std::string define(std::string_view element, const std::string& body) {
        const QByteArray hash =
            QCryptographicHash::hash(QByteArrayView(body), QCryptographicHash::Sha1);
        std::string id = "w" + hash.left(5).toHex().toStdString();
        content_.definitions[id] = fmt::format(R"(<{0} id="{1}"{2}</{0}>)", element, id, body);
        return id;
    }

    SvgContent content_;
    std::vector<QPainterPath> clips_; ///< In the device's coordinates. All of them apply.
    std::string rootFamilies_ = svgFontFamilies(sansFont(12));
};

SvgDevice::SvgDevice(QSizeF size)
    : size_(qCeil(size.width()), qCeil(size.height())), engine_(std::make_unique<Engine>()) {}

SvgDevice::~SvgDevice() = default;

SvgContent SvgDevice::takeContent() {
    return engine_->takeContent();
}

QPaintEngine* SvgDevice::paintEngine() const {
    return engine_.get();
}

int SvgDevice::metric(PaintDeviceMetric metric) const {
    constexpr double kMillimetresPerDot = 25.4 / kSvgDotsPerInch;
    switch (metric) {
    case PdmWidth:
        return size_.width();
    case PdmHeight:
        return size_.height();
    case PdmWidthMM:
        return qRound(size_.width() * kMillimetresPerDot);
    case PdmHeightMM:
        return qRound(size_.height() * kMillimetresPerDot);
    case PdmDpiX:
    case PdmDpiY:
    case PdmPhysicalDpiX:
    case PdmPhysicalDpiY:
        return kSvgDotsPerInch;
    case PdmDepth:
        return 32;
    case PdmNumColors:
        return std::numeric_limits<int>::max();
    case PdmDevicePixelRatio:
        return 1;
    case PdmDevicePixelRatioScaled:
        return static_cast<int>(devicePixelRatioFScale());
    default:
        return 0;
    }
}

std::string svgRootAttributes(QSizeF size) {
    return fmt::format(R"( viewBox="0 0 {} {}" fill="none" fill-rule="evenodd" font-family="{}" )"
                       R"(text-rendering="geometricPrecision" )"
                       R"(style="font-variant-ligatures:none")",
                       markupNumber(size.width()), markupNumber(size.height()),
                       svgFontFamilies(sansFont(12)));
}

std::string svgDefinitions(const std::map<std::string, std::string>& definitions) {
    std::string all;
    for (const auto& [id, definition] : definitions)
        all += definition + '\n';
    return all.empty() ? "" : "<defs>\n" + all + "</defs>\n";
}

} // namespace warpscope
