#pragma once

namespace warpscope {

/// Makes a QGuiApplication that can paint text into images, unless there is one. Qt's own platform
/// for browsers needs a document, which a worker lacks.
void startPaintingInWorker();

} // namespace warpscope
