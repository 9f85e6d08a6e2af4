// What page/page.js calls. The browser's own loop delivers Qt's events, so nothing here waits.

#include "app/browser/adaptations.h"
#include "app/platform/scenario_link.h"
#include "app/window/controls/notice_bar.h"
#include "app/window/file_commands.h"
#include "app/window/host/browser/page.h"
#include "app/window/main_window.h"
#include "app/window/run_window.h"
#include "app/window/session/session.h"
#include "model/report/report_json.h"
#include "views/theme/built_in_fonts.h"

#include <QApplication>
#include <QMenuBar>

namespace warpscope {
namespace {

using emscripten::val;

val controlOf(const QString& name, const QString& text, const QWidget& widget, const QRect& part) {
    const QPoint corner = widget.mapToGlobal(part.topLeft());
    val control = val::object();
    control.set("name", name.toEcmaString());
    control.set("text", text.toEcmaString());
    control.set("enabled", widget.isEnabled());
    control.set("x", corner.x());
    control.set("y", corner.y());
    control.set("width", part.width());
    control.set("height", part.height());
    return control;
}

class PageWindow {
public:
    /// `options` has `link`, `embedded` and `dark`.
    explicit PageWindow(const val& options) {
        static int argumentCount = 0;
        new QApplication(argumentCount, nullptr);
        addBuiltInFonts();
        QApplication::setApplicationName("warpscope");
        QApplication::setApplicationVersion(WARPSCOPE_VERSION);
        if (options["dark"].as<bool>())
            QApplication::setPalette(Theme::of(ThemeKind::Dark).palette());

        window_ = new MainWindow("/state");
        adaptToBrowser(*window_);
        QObject::connect(window_, &QWidget::windowTitleChanged, [](QString title) {
            val::global("document").set("title", title.remove("[*]").toEcmaString());
        });
        open(QString::fromEcmaString(options["link"]));
        window_->setWindowFlag(Qt::FramelessWindowHint);
        window_->setWindowState(Qt::WindowFullScreen);
        if (options["embedded"].as<bool>()) {
            window_->showOnlyPicture();
            window_->session().playback().play();
        }
        QObject::connect(window_, &MainWindow::presentingChanged, [](bool presenting) {
            host::page().call<void>("fillScreen", presenting);
        });
        QObject::connect(&window_->session(), &Session::resultChanged, [this] {
            if (window_->session().latestRun())
                host::page().call<void>("resultShown");
        });
        window_->show();
    }

    void openLink(const std::string& link) {
        if (isScenarioLink(link))
            window_->files().openLink(QString::fromStdString(link));
    }
    void openDropped(const std::string& path) {
        window_->openDropped(QString::fromStdString(path));
    }
    void say(const std::string& message) {
        window_->findChild<NoticeBar*>("File notice")->say(QString::fromStdString(message));
    }
    /// The page is about to go.
    void keepState() {
        window_->saveLayout();
        window_->files().keepText();
    }

    std::string text() const { return window_->session().document().text(); }
    bool busy() const { return window_->session().activity() == Session::Activity::Running; }
    std::string report() const {
        const RunPointer& run = window_->session().latestRun();
        return run ? reportJsonText(*run) : "null";
    }

    /// What a click can reach, for scripts that drive the page.
    static val controls() {
        const QWidget* popup = QApplication::activePopupWidget();
        const QWidget* front = popup != nullptr ? popup : QApplication::activeModalWidget();
        val found = val::array();
        for (const QWidget* widget : QApplication::allWidgets()) {
            if (!widget->isVisible() || (front != nullptr && widget->window() != front))
                continue;
            QString text = widget->property("text").toString();
            if (widget->inherits("QAbstractButton"))
                text.remove('&');
            found.call<void>("push",
                             controlOf(widget->accessibleName(),
                                       text.isEmpty() ? widget->accessibleDescription() : text,
                                       *widget, widget->rect()));
            const auto* bar = qobject_cast<const QMenuBar*>(widget);
            const auto* menu = qobject_cast<const QMenu*>(widget);
            for (QAction* action : bar || menu ? widget->actions() : QList<QAction*>())
                found.call<void>("push", controlOf(action->text().remove('&'), {}, *widget,
                                                   bar ? bar->actionGeometry(action)
                                                       : menu->actionGeometry(action)));
        }
        return found;
    }

private:
    void open(const QString& link) {
        if (!isScenarioLink(link.toStdString())) {
            window_->start({});
            return;
        }
        // It stays if the link is bad.
        window_->start({.input = OpenedInput{{.text = "a[threadIdx.x]"}}});
        window_->files().openLink(link);
        window_->files().offerRecovery();
    }

    MainWindow* window_;
};

} // namespace
} // namespace warpscope

EMSCRIPTEN_BINDINGS(page_side) {
    using warpscope::PageWindow;
    emscripten::class_<PageWindow>("PageWindow")
        .constructor<const emscripten::val&>()
        .function("openLink", &PageWindow::openLink)
        .function("openDropped", &PageWindow::openDropped)
        .function("say", &PageWindow::say)
        .function("keepState", &PageWindow::keepState)
        .function("text", &PageWindow::text)
        .function("busy", &PageWindow::busy)
        .function("report", &PageWindow::report)
        .class_function("controls", &PageWindow::controls);
}
