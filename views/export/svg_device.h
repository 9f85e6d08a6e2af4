#pragma once

// Qt's own SVG generator ignores clipping before 6.7, names no fallback for a font and wraps every
// shape in a group of state. This device writes one self-contained element per shape instead, which
// also lets the HTML player store once the shapes that frames share.

#include <QPaintDevice>
#include <QSizeF>

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace warpscope {

struct SvgContent {
    std::vector<std::string> shapes;                ///< From back to front.
    std::map<std::string, std::string> definitions; ///< Clips and gradients, by their id.
};

class SvgDevice : public QPaintDevice {
public:
    explicit SvgDevice(QSizeF size);
    ~SvgDevice() override;

    /// What was painted since the last call.
    SvgContent takeContent();
    QPaintEngine* paintEngine() const override;

protected:
    int metric(PaintDeviceMetric metric) const override;

private:
    class Engine;

    QSize size_;
    std::unique_ptr<Engine> engine_;
};

/// The attributes of an <svg> element that the shapes rely on, its viewBox among them.
std::string svgRootAttributes(QSizeF size);
/// A <defs> element, or nothing.
std::string svgDefinitions(const std::map<std::string, std::string>& definitions);

} // namespace warpscope
