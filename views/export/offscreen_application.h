#pragma once

#include <memory>

class QApplication;

namespace warpscope {

/// Fonts and charts need a Qt application. While this lives there is one, with no need of a
/// display.
class OffscreenApplication {
public:
    OffscreenApplication();
    ~OffscreenApplication();
    OffscreenApplication(const OffscreenApplication&) = delete;
    OffscreenApplication& operator=(const OffscreenApplication&) = delete;

private:
    std::unique_ptr<QApplication> application_;
};

} // namespace warpscope
