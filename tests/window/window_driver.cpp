#include "tests/window/window_driver.h"

#include "app/window/controls/notice_bar.h"
#include "app/window/file_commands.h"
#include "app/window/run_window.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QSignalSpy>
#include <QTextDocumentFragment>
#include <QtTest>

namespace warpscope {
namespace {

constexpr int kLongestRunMilliseconds = 120'000;

} // namespace

WindowDriver::WindowDriver(const QString& stateFolder)
    : window_(
          std::make_unique<MainWindow>(stateFolder.isEmpty() ? ownFolder_.path() : stateFolder)) {
    // The offscreen platform remarks on what only a desktop can do.
    QTest::failOnWarning(QRegularExpression("^(?!This plugin does not support)"));
    window_->start({});
    if (stateFolder.isEmpty())
        window_->resize(1280, 720);
    window_->show();
    QVERIFY(QTest::qWaitForWindowActive(window_.get()));
    settle();
}

WindowDriver::~WindowDriver() = default;

void WindowDriver::open(const std::string& text) {
    session().open({.text = text});
    playback().pause();
    settle();
    playback().finishRequest();
}

void WindowDriver::typeOver(const QString& text) {
    editor().setFocus();
    QTest::keySequence(&editor(), QKeySequence::SelectAll);
    QTest::keyClicks(&editor(), text);
    settle();
}

void WindowDriver::click(const QString& button) {
    auto& found = find<QAbstractButton>(button);
    QVERIFY2(found.isVisible(), qPrintable(button));
    QTest::mouseClick(&found, Qt::LeftButton);
    settle();
}

void WindowDriver::command(const QString& name) {
    find<QAction>(name).trigger();
    settle();
}

void WindowDriver::choose(const QString& box, const QString& item) {
    auto& found = find<QComboBox>(box);
    const int index = found.findText(item, Qt::MatchContains);
    QVERIFY2(index >= 0 && found.isEnabled() && found.isVisible(), qPrintable(box + ": " + item));
    found.setCurrentIndex(index);
    emit found.textActivated(found.itemText(index));
    emit found.activated(index);
    settle();
}

void WindowDriver::enter(const QString& field, const QString& text) {
    auto& found = find<QLineEdit>(field);
    found.selectAll();
    QTest::keyClicks(&found, text);
    QTest::keyClick(&found, Qt::Key_Return);
    settle();
}

void WindowDriver::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
    QTest::keyClick(window_->windowHandle(), key, modifiers);
    settle();
}

void WindowDriver::settle() {
    const QDeadlineTimer deadline(kLongestRunMilliseconds);
    const auto running = [this] {
        const Session::Activity activity = session().activity();
        return activity == Session::Activity::Running || activity == Session::Activity::Seeking;
    };
    while (running() && !deadline.hasExpired())
        QTest::qWait(1);
    QVERIFY(!running());
    QCoreApplication::processEvents();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

void WindowDriver::closeDialogs() {
    for (QDialog* dialog : window_->findChildren<QDialog*>())
        dialog->close();
}

const FigureRow::Contents& WindowDriver::figure(const QString& key) {
    return find<FigureRow>(key).contents();
}

QString WindowDriver::label(const QString& name) {
    const QLabel& found = find<QLabel>(name);
    return found.isVisible() ? QTextDocumentFragment::fromHtml(found.text()).toPlainText()
                             : QString();
}

QString WindowDriver::notice(const QString& name) {
    return find<NoticeBar>(name).message();
}

bool WindowDriver::opens(const QString& path) {
    const QSignalSpy loaded(&session().document(), &ScenarioDocument::loaded);
    window().files().openFile(path);
    return !loaded.isEmpty();
}

bool WindowDriver::savesAs(const QString& path) {
    const QSignalSpy saved(&session().document(), &ScenarioDocument::saved);
    window().files().saveAs(path);
    return !saved.isEmpty();
}

void WindowDriver::answerNextQuestion(QMessageBox::StandardButton button) {
    lastQuestion_.clear();
    questionWatch_.disconnect();
    QObject::connect(&questionWatch_, &QTimer::timeout, [this, button] {
        if (auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget())) {
            questionWatch_.stop();
            lastQuestion_ = box->text();
            box->button(button)->click();
        }
    });
    questionWatch_.start(5);
}

} // namespace warpscope
