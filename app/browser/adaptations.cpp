#include "app/browser/adaptations.h"

#include "app/window/host/browser/page.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QDrag>
#include <QKeyEvent>
#include <QMimeData>
#include <QWidget>

#include <map>

namespace warpscope {
namespace {

/// Browsers keep some keys to themselves, and others must go on reloading the page.
void leaveKeysToBrowser(const QWidget& window) {
    const std::map<QString, QString> replacements{{"F5", "F4"},
                                                  {"F4", "Shift+F4"},
                                                  {"Ctrl+R", ""},
                                                  {"Ctrl+Shift+R", ""},
                                                  {"Ctrl+N", ""},
                                                  {"Ctrl+T", ""},
                                                  {"Ctrl+PgUp", "Alt+PgUp"},
                                                  {"Ctrl+PgDown", "Alt+PgDown"}};
    for (QAction* action : window.actions()) {
        const QString key = action->shortcut().toString();
        if (const auto found = replacements.find(key); found != replacements.end()) {
            action->setShortcut(found->second);
            action->setToolTip(action->toolTip().replace(
                " (" + key + ")", found->second.isEmpty() ? "" : " (" + found->second + ")"));
        }
    }
}

/// Letters arrive as an input method's, which Qt sends past an open menu or list to the text below.
class LettersToPopup final : public QObject {
public:
    using QObject::QObject;

    bool eventFilter(QObject* receiver, QEvent* event) override {
        QWidget* popup = QApplication::activePopupWidget();
        if (event->type() != QEvent::InputMethod || popup == nullptr || !receiver->isWidgetType() ||
            static_cast<QWidget*>(receiver)->window() == popup)
            return false;
        for (const QChar letter : static_cast<QInputMethodEvent*>(event)->commitString()) {
            QKeyEvent press(QEvent::KeyPress, letter.toUpper().unicode(), Qt::NoModifier, letter);
            QCoreApplication::sendEvent(popup->focusWidget() ? popup->focusWidget() : popup,
                                        &press);
        }
        return true;
    }
};

/// Qt offers each form of a picture as an item of its own, which browsers refuse.
void copyPictureToSystem() {
    if (const QMimeData* data = QApplication::clipboard()->mimeData();
        data != nullptr && data->hasFormat("image/svg+xml"))
        host::page().call<void>("copyPng", host::viewOf(data->data("image/png").toStdString()));
}

/// A dialog is activated before its parts are visible, which moves the focus on from the chosen
/// one.
class FirstFocusKept final : public QObject {
public:
    using QObject::QObject;

    bool eventFilter(QObject* receiver, QEvent* event) override {
        if (event->type() != QEvent::WindowActivate || !receiver->isWidgetType())
            return false;
        const auto* window = static_cast<QWidget*>(receiver);
        if (QWidget* chosen = window->focusWidget();
            chosen != nullptr && window->isWindow() && !window->isVisible())
            QMetaObject::invokeMethod(chosen, qOverload<>(&QWidget::setFocus),
                                      Qt::QueuedConnection);
        return false;
    }
};

void tellPageOfFocus(const QWidget* /*before*/, const QWidget* focused) {
    host::page().call<void>("expectTyping", focused != nullptr &&
                                                focused->testAttribute(Qt::WA_InputMethodEnabled));
}

} // namespace

void adaptToBrowser(const QWidget& window) {
    leaveKeysToBrowser(window);
    qApp->installEventFilter(new LettersToPopup(qApp));
    qApp->installEventFilter(new FirstFocusKept(qApp));
    QObject::connect(qApp, &QApplication::focusChanged, tellPageOfFocus);
    QObject::connect(QApplication::clipboard(), &QClipboard::dataChanged, copyPictureToSystem);
}

} // namespace warpscope

/// In place of QDrag::exec, by the linker. Dragging selected text needs an event loop of its own,
/// which would end the page's.
extern "C" Qt::DropAction
__wrap__ZN5QDrag4execE6QFlagsIN2Qt10DropActionEES2_(QDrag* drag, Qt::DropActions, Qt::DropAction) {
    drag->deleteLater();
    return Qt::IgnoreAction;
}
