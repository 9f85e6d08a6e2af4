#pragma once

class QWidget;

namespace warpscope {

/// Mends what Qt 6.8 does differently in a browser: keys, focus, the clipboard and dragging.
void adaptToBrowser(const QWidget& window);

} // namespace warpscope
