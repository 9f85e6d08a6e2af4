#pragma once

// Canvas's way of drawing on raster devices. Shapes snap to whole pixels, so they are sharp at any
// scale, and are put together from plain fills and remembered corners, which is several times
// faster than filling an antialiased path.

#include <QPainter>

namespace warpscope {

/// A frame width of zero fills the shape.
void paintPixelShape(QPainter& painter, const QRectF& rect, const QColor& colour, double radius,
                     double frameWidth);
void paintPixelHatch(QPainter& painter, const QRectF& rect, const QColor& colour, double spacing);

} // namespace warpscope
