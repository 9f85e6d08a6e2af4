#include "views/theme/pixel_shapes.h"

#include <QHash>
#include <QPainterPath>

#include <algorithm>
#include <cmath>

namespace warpscope {
namespace {

constexpr qsizetype kMaxRememberedImages = 1024;

/// Puts a painter into device pixels for as long as it lives.
class PixelSpace {
public:
    explicit PixelSpace(QPainter& painter)
        : painter_(painter), world_(painter.worldTransform()),
          toDevice_(painter.deviceTransform()) {
        painter_.setWorldTransform(toDevice_.inverted() * world_);
        painter_.setRenderHint(QPainter::Antialiasing, false);
    }
    ~PixelSpace() {
        painter_.setWorldTransform(world_);
        painter_.setRenderHint(QPainter::Antialiasing, true);
    }
    PixelSpace(const PixelSpace&) = delete;
    PixelSpace& operator=(const PixelSpace&) = delete;

    QRect snapped(const QRectF& rect) const {
        const QRectF mapped = toDevice_.mapRect(rect);
        const int left = qRound(mapped.left());
        const int top = qRound(mapped.top());
        return {left, top, std::max(1, qRound(mapped.right()) - left),
                std::max(1, qRound(mapped.bottom()) - top)};
    }
    int pixels(double length) const { return qRound(length * std::abs(toDevice_.m11())); }

private:
    QPainter& painter_;
    QTransform world_;
    QTransform toDevice_;
};

enum class ImageKind { Disc, Hatch };

template <typename Draw>
QImage rememberedImage(ImageKind kind, const QColor& colour, int side, int detail, Draw draw) {
    thread_local QHash<quint64, QImage> images;
    const quint64 key = quint64{colour.rgba()} << 32 | static_cast<quint64>(kind) << 31 |
                        static_cast<quint64>(side) << 15 | static_cast<quint64>(detail);
    if (const auto found = images.constFind(key); found != images.constEnd())
        return *found;
    if (images.size() >= kMaxRememberedImages)
        images.clear();
    QImage image(side, side, QImage::Format_ARGB32_Premultiplied);
    image.fill(Qt::transparent);
    {
        QPainter painter(&image);
        painter.setRenderHint(QPainter::Antialiasing);
        draw(painter);
    }
    return *images.insert(key, image);
}

void paintCorners(QPainter& painter, const QRect& box, const QColor& colour, int radius, int ring) {
    const QImage disc =
        rememberedImage(ImageKind::Disc, colour, 2 * radius, ring, [&](QPainter& into) {
            QPainterPath path;
            path.addEllipse(QPointF(radius, radius), radius, radius);
            if (ring > 0 && ring < radius)
                path.addEllipse(QPointF(radius, radius), radius - ring, radius - ring);
            into.fillPath(path, colour);
        });
    for (const int down : {0, 1}) {
        for (const int across : {0, 1}) {
            painter.drawImage(QPoint(box.left() + across * (box.width() - radius),
                                     box.top() + down * (box.height() - radius)),
                              disc, QRect(across * radius, down * radius, radius, radius));
        }
    }
}

} // namespace

void paintPixelShape(QPainter& painter, const QRectF& rect, const QColor& colour, double radius,
                     double frameWidth) {
    const PixelSpace space(painter);
    const QRect box = space.snapped(rect);
    const int ring = frameWidth > 0 ? std::max(1, space.pixels(frameWidth - 0.15)) : 0;
    int corner = std::min({space.pixels(radius), box.width() / 2, box.height() / 2});
    if (corner < std::max(2, ring))
        corner = 0;
    else
        paintCorners(painter, box, colour, corner, ring);

    const auto fill = [&](int x, int y, int width, int height) {
        if (width > 0 && height > 0)
            painter.fillRect(QRect(box.left() + x, box.top() + y, width, height), colour);
    };
    const int edge = ring > 0 ? ring : corner;
    const int side = std::max(corner, ring);
    fill(corner, 0, box.width() - 2 * corner, edge);
    fill(corner, box.height() - edge, box.width() - 2 * corner, edge);
    fill(0, side, ring > 0 ? ring : box.width(), box.height() - 2 * side);
    fill(box.width() - ring, side, ring, box.height() - 2 * side);
}

void paintPixelHatch(QPainter& painter, const QRectF& rect, const QColor& colour, double spacing) {
    const PixelSpace space(painter);
    const int period = std::max(4, space.pixels(spacing));
    const int side = period * std::max(1, 128 / period);
    const QImage tile =
        rememberedImage(ImageKind::Hatch, colour, side, period, [&](QPainter& into) {
            into.setPen(QPen(colour, std::max(1.0, period / 6.0)));
            for (int at = 0; at <= 2 * side; at += period)
                into.drawLine(QPointF(at + period, -period), QPointF(-period, at + period));
        });
    painter.fillRect(space.snapped(rect), QBrush(tile));
}

} // namespace warpscope
