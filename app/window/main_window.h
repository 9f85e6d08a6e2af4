#pragma once

#include <QMainWindow>
#include <QSettings>

#include <memory>

namespace warpscope {

class Columns;
class CountersPanel;
class FileCommands;
class LessonGallery;
class Session;
class ShareCommands;
class SharedSelection;
class SidePanel;
class ToggleBar;
class TransportBar;
class ViewPanel;
struct WindowStart;

/// Puts the panels together, and owns what concerns them all: menus, theme, zoom and presentation.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// The folder holds what outlives the window: its settings, unsaved text and the log.
    explicit MainWindow(const QString& stateFolder);
    ~MainWindow() override;

    static QString logPathIn(const QString& stateFolder);

    void start(const WindowStart& start);
    Session& session() { return *session_; }
    FileCommands& files() { return *files_; }
    /// A scenario, a trace, an export or a GPU file.
    void openDropped(const QString& path);
    /// For a frame in a course page: the picture and its sliders, with no way back.
    void showOnlyPicture();
    void saveLayout();

signals:
    void presentingChanged(bool presenting);

protected:
    bool event(QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void layOutPanels();
    void connectPanels();
    void restoreLayout();
    void updateTitle();
    void setDark(bool dark);
    void setZoom(double zoom);
    void setPresenting(bool presenting);
    void allowRefinement();

    // In main_window_menus.cpp
    void makeMenus();
    void fillFileMenu(QMenu& menu);
    void fillViewMenu(QMenu& menu);
    void fillRunMenu(QMenu& menu);
    void fillLessonsMenu(QMenu& menu);
    void fillHelpMenu(QMenu& menu);
    void showGallery();
    void openNeighbouringLesson(int steps);
    void askForProfile();
    void exportPicture();
    void copyPicture();

    QString stateFolder_;
    QSettings settings_;
    std::unique_ptr<Session> session_;
    std::unique_ptr<SharedSelection> selection_;
    ToggleBar* toggles_;
    SidePanel* side_;
    ViewPanel* views_;
    CountersPanel* counters_;
    TransportBar* transport_;
    Columns* columns_;
    std::unique_ptr<FileCommands> files_;
    std::unique_ptr<ShareCommands> share_;
    LessonGallery* gallery_ = nullptr;

    QAction* darkAction_ = nullptr;
    QAction* reduceMotionAction_ = nullptr;
    QAction* refineAction_ = nullptr;
    QAction* presentAction_ = nullptr;
    QAction* galleryAction_ = nullptr;
    QAction* exportAction_ = nullptr;
    Qt::WindowStates stateBeforePresenting_;
    double zoom_ = 1;
    bool onlyPicture_ = false;
};

} // namespace warpscope
