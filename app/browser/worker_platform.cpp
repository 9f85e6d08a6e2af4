#include "app/browser/worker_platform.h"

#include "views/theme/built_in_fonts.h"

#include <QGuiApplication>
#include <QtCore/private/qeventdispatcher_wasm_p.h>
#include <QtGui/private/qfreetypefontdatabase_p.h>
#include <QtGui/private/qguiapplication_p.h>
#include <qpa/qplatformintegration.h>
#include <qpa/qplatformscreen.h>
#include <qpa/qplatformtheme.h>

namespace warpscope {
namespace {

class WorkerScreen final : public QPlatformScreen {
public:
    QRect geometry() const override { return {0, 0, 1920, 1080}; }
    int depth() const override { return 32; }
    QImage::Format format() const override { return QImage::Format_RGB32; }
};

/// The page has the same fonts, which Qt carries, for the signs that ours lack.
class WorkerFonts final : public QFreeTypeFontDatabase {
public:
    void populateFontDatabase() override {
        for (const char* name : {":/fonts/DejaVuSans.ttf", ":/fonts/DejaVuSansMono.ttf"}) {
            if (QFile file(name); file.open(QIODevice::ReadOnly))
                addTTFile(file.readAll(), name);
        }
    }
    QFont defaultFont() const override { return {"DejaVu Sans"}; }
};

class WorkerPlatform final : public QPlatformIntegration {
public:
    void initialize() override { QWindowSystemInterface::handleScreenAdded(new WorkerScreen); }
    QPlatformWindow* createPlatformWindow(QWindow* /*window*/) const override { return nullptr; }
    QPlatformBackingStore* createPlatformBackingStore(QWindow* /*window*/) const override {
        return nullptr;
    }
    QAbstractEventDispatcher* createEventDispatcher() const override {
        return new QEventDispatcherWasm;
    }
    QPlatformFontDatabase* fontDatabase() const override { return &fonts_; }

private:
    mutable WorkerFonts fonts_;
};

} // namespace

void startPaintingInWorker() {
    if (QCoreApplication::instance() != nullptr)
        return;
    static int argumentCount = 0;
    QGuiApplicationPrivate::platform_integration = new WorkerPlatform;
    QGuiApplicationPrivate::platform_theme = new QPlatformTheme;
    new QGuiApplication(argumentCount, nullptr);
    addBuiltInFonts();
}

} // namespace warpscope
