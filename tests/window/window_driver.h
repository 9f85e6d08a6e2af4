#pragma once

#include "app/window/editor/code_editor.h"
#include "app/window/main_window.h"
#include "app/window/panels/figure_row.h"
#include "app/window/session/session.h"

#include <QMessageBox>
#include <QTemporaryDir>

namespace warpscope {

/// The real window, started as at first start, and worked as a user works it. Any Qt warning while
/// it lives fails the test.
class WindowDriver {
public:
    /// Windows with the same folder share their settings. Without one it has a fresh one.
    explicit WindowDriver(const QString& stateFolder = {});
    ~WindowDriver();
    WindowDriver(const WindowDriver&) = delete;
    WindowDriver& operator=(const WindowDriver&) = delete;

    MainWindow& window() { return *window_; }
    Session& session() { return window_->session(); }
    Playback& playback() { return session().playback(); }
    CodeEditor& editor() { return find<CodeEditor>("Code"); }

    /// By its accessible name. Throws if there is none.
    template <typename Part>
    Part& find(const QString& name = {}) {
        const QList<Part*> parts = window_->findChildren<Part*>(name);
        if (parts.isEmpty())
            throw std::runtime_error("the window has nothing named " + name.toStdString());
        return *parts.back();
    }

    /// Each of these waits for the run that it starts.
    void open(const std::string& text);
    void typeOver(const QString& text);
    void click(const QString& button);
    void command(const QString& name);
    void choose(const QString& box, const QString& item);
    void enter(const QString& field, const QString& text);
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    void settle();
    void closeDialogs();

    const FigureRow::Contents& figure(const QString& key);
    /// Without its markup.
    QString label(const QString& name);
    QString notice(const QString& name = "Notice");
    /// Whether the file was opened or saved.
    bool opens(const QString& path);
    bool savesAs(const QString& path);
    /// Presses this button of the next message box, and keeps its text.
    void answerNextQuestion(QMessageBox::StandardButton button);
    const QString& lastQuestion() const { return lastQuestion_; }

private:
    QTemporaryDir ownFolder_;
    std::unique_ptr<MainWindow> window_;
    QTimer questionWatch_;
    QString lastQuestion_;
};

} // namespace warpscope
