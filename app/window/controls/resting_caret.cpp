#include "app/window/controls/resting_caret.h"

#include <QApplication>

namespace warpscope {
namespace {

constexpr int kBlinkingMilliseconds = 4000;

} // namespace

RestingCaret::RestingCaret(QObject* parent)
    : QObject(parent), flashTime_(QApplication::cursorFlashTime()) {
    timer_.setSingleShot(true);
    timer_.start(kBlinkingMilliseconds);
    connect(&timer_, &QTimer::timeout, this, [] { QApplication::setCursorFlashTime(0); });
    qApp->installEventFilter(this);
}

RestingCaret::~RestingCaret() {
    QApplication::setCursorFlashTime(flashTime_);
}

bool RestingCaret::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::KeyPress || event->type() == QEvent::MouseButtonPress) {
        QApplication::setCursorFlashTime(flashTime_);
        timer_.start();
    }
    return false;
}

} // namespace warpscope
