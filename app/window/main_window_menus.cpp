// The menus of MainWindow, and the dialogs that they open. Panels add their own commands.

#include "app/window/main_window.h"

#include "app/window/controls/command.h"
#include "app/window/controls/look.h"
#include "app/window/dialogs/glossary.h"
#include "app/window/dialogs/gpu_card.h"
#include "app/window/dialogs/lesson_gallery.h"
#include "app/window/dialogs/measured_dialog.h"
#include "app/window/editor/source_pane.h"
#include "app/window/export/export_dialog.h"
#include "app/window/file_commands.h"
#include "app/window/host/host.h"
#include "app/window/panels/scheduler_box.h"
#include "app/window/panels/side_panel.h"
#include "app/window/panels/toggle_bar.h"
#include "app/window/panels/transport_bar.h"
#include "app/window/panels/view_panel.h"
#include "app/window/session/session.h"
#include "app/window/share_commands.h"
#include "app/window/whatif/advise_panel.h"
#include "app/window/whatif/compare_panel.h"
#include "app/window/whatif/layout_panel.h"
#include "app/window/whatif/sweep_panel.h"
#include "model/scenario/lessons.h"
#include "views/theme/qt_text.h"
#include "views/widgets/scene_widget.h"

#include <QDesktopServices>
#include <QMenuBar>
#include <QMessageBox>

namespace warpscope {
namespace {

constexpr double kZoomStep = 1.1;

/// Raises the window's dialog of that kind, or makes one that lives until it is closed.
template <typename Dialog, typename... Arguments>
void showOnly(QWidget* window, Arguments&... arguments) {
    auto* dialog = window->findChild<Dialog*>();
    if (!dialog || dialog->isHidden()) {
        dialog = new Dialog(arguments..., window);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
    }
    dialog->show();
    dialog->raise();
    dialog->activateWindow();
}

QList<QAction*> commandsIn(const QList<QAction*>& entries) {
    QList<QAction*> commands;
    for (QAction* entry : entries)
        commands << (entry->menu() ? commandsIn(entry->menu()->actions()) : QList{entry});
    return commands;
}

} // namespace

void MainWindow::makeMenus() {
    fillFileMenu(*menuBar()->addMenu(tr("&File")));
    side_->source().fillEditMenu(*menuBar()->addMenu(tr("&Edit")));
    fillViewMenu(*menuBar()->addMenu(tr("&View")));
    toggles_->fillMenu(*menuBar()->addMenu(tr("&GPU")));
    fillRunMenu(*menuBar()->addMenu(tr("&Run")));
    transport_->fillMenu(*menuBar()->addMenu(tr("&Play")));
    fillLessonsMenu(*menuBar()->addMenu(tr("&Lessons")));
    fillHelpMenu(*menuBar()->addMenu(tr("&Help")));
    // Their keys must go on working while presentation mode hides the menu bar.
    addActions(commandsIn(menuBar()->actions()));

    galleryAction_->setIcon(themedIcon("lessons"));
    presentAction_->setIcon(themedIcon("present"));
    exportAction_->setIcon(themedIcon("export"));
    darkAction_->setIcon(themedIcon("theme", &Theme::muted));
    toggles_->addButton(darkAction_, false);
    for (QAction* action : {galleryAction_, presentAction_, exportAction_})
        toggles_->addButton(action, true);
    connect(toggles_, &ToggleBar::gpuCardWanted, this,
            [this] { showOnly<GpuCard>(this, *session_); });
}

void MainWindow::fillFileMenu(QMenu& menu) {
    files_->fillMenu(menu);
    menu.addSeparator();
    addCommand(menu, tr("Co&mpare with a Profile…"), {"Ctrl+M"}, [this] { askForProfile(); });
    exportAction_ = addCommand(menu, tr("&Export…"), {"Ctrl+E"}, [this] { exportPicture(); });
    QAction* copy =
        addCommand(menu, tr("Copy &Picture"), {"Ctrl+Shift+C"}, [this] { copyPicture(); });
    for (QAction* action : {exportAction_, copy}) {
        action->setEnabled(false);
        connect(session_.get(), &Session::runChanged, action,
                [this, action] { action->setEnabled(session_->run() != nullptr); });
    }
    menu.addSeparator();
    share_->fillMenu(menu);
    connect(share_.get(), &ShareCommands::linkPasted, files_.get(), &FileCommands::openLink);
    if (host::kIsBrowser)
        return;
    menu.addSeparator();
    addCommand(menu, tr("&Quit"), {"Ctrl+Q"}, [this] { close(); })->setMenuRole(QAction::QuitRole);
}

void MainWindow::fillViewMenu(QMenu& menu) {
    const auto opening = [this](WhatIfPanel* panel) {
        connect(panel, &WhatIfPanel::scenarioWanted, files_.get(), &FileCommands::openScenario);
        return panel;
    };
    views_->setPageOf(View::Layout,
                      [this, opening] { return opening(new LayoutPanel(*session_)); });
    views_->addPage(tr("Compare"), tr("Pin this run, change anything, and see both side by side"),
                    [this] { return new ComparePanel(*session_); });
    views_->addPage(tr("Sweep"), tr("Plot a counter over the range of a parameter or setting"),
                    [this] {
                        auto* panel = new SweepPanel(*session_);
                        connect(panel, &SweepPanel::opened, views_,
                                [this] { views_->showView(View::Journey); });
                        return panel;
                    });
    views_->addPage(tr("Advise"), tr("Search for a better layout, and estimate the time"),
                    [this, opening] { return opening(new AdvisePanel(*session_)); });
    views_->fillMenu(menu);
    menu.addSeparator();
    presentAction_ =
        addSwitch(menu, tr("&Present"), {"F5"}, [this](bool on) { setPresenting(on); });
    QAction* predict = addSwitch(menu, tr("P&redict"), {"F6"},
                                 [this](bool on) { session_->prediction().setEnabled(on); });
    toggles_->addPresenterButton(predict, tr("Predict"), true);
    toggles_->addPresenterButton(presentAction_, tr("Leave"));
    menu.addSeparator();
    addCommand(menu, tr("Zoom &In"), QKeySequence::ZoomIn, [this] {
        setZoom(zoom_ * kZoomStep);
    })->setShortcuts({QKeySequence::ZoomIn, {"Ctrl+="}});
    addCommand(menu, tr("Zoom &Out"), QKeySequence::ZoomOut,
               [this] { setZoom(zoom_ / kZoomStep); });
    addCommand(menu, tr("Actual &Size"), {"Ctrl+0"}, [this] { setZoom(1); });
    menu.addSeparator();
    darkAction_ = addSwitch(menu, tr("&Dark Theme"), {"Ctrl+T"}, [this](bool on) { setDark(on); });
    // Until the user chooses, the theme follows the desktop's.
    connect(darkAction_, &QAction::triggered, this,
            [this](bool on) { settings_.setValue("look/dark", on); });
    reduceMotionAction_ = addSwitch(menu, tr("Reduce &Motion"), {}, [this](bool on) {
        session_->playback().setReducedMotion(on);
        settings_.setValue("look/reduceMotion", on);
    });
}

void MainWindow::fillRunMenu(QMenu& menu) {
    addCommand(menu, tr("Run &Again"), {"Ctrl+R"}, [this] { session_->rerun(); });
    addCommand(menu, tr("Run &Exactly"), {"Ctrl+Shift+R"}, [this] { session_->runExactly(); });
    // Never disabled, or the editor would take its key for "delete the rest of the line".
    addCommand(menu, tr("&Cancel the Run"), {"Ctrl+K"}, [this] { session_->cancel(); });
    refineAction_ =
        addSwitch(menu, tr("&Refine While Idle"), {}, [this](bool) { allowRefinement(); });
    connect(refineAction_, &QAction::triggered, this,
            [this](bool on) { settings_.setValue("run/refineWhileIdle", on); });
    menu.addSeparator();
    addCommand(menu, tr("Switch &Optimisation On or Off"), {"Ctrl+U"},
               [this] { side_->source().switchCompiler(); });
    QMenu* schedulers = menu.addMenu(tr("&Scheduler"));
    for (const SchedulerPolicy policy : kSchedulerPolicies)
        addCommand(*schedulers, nameOf(policy), {},
                   [this, policy] { session_->toggle("scheduler", nameOf(policy)); });
}

void MainWindow::fillLessonsMenu(QMenu& menu) {
    galleryAction_ = addCommand(menu, tr("&Lessons…"), {"F2"}, [this] { showGallery(); });
    addCommand(menu, tr("&Next Lesson"), {"Ctrl+PgDown"}, [this] { openNeighbouringLesson(1); });
    addCommand(menu, tr("&Previous Lesson"), {"Ctrl+PgUp"}, [this] { openNeighbouringLesson(-1); });
}

void MainWindow::fillHelpMenu(QMenu& menu) {
    addCommand(menu, tr("&Glossary"), {"F1"}, [this] { showOnly<Glossary>(this); });
    if (!host::kIsBrowser)
        addCommand(menu, tr("Open the &Log File"), {}, [this] {
            QDesktopServices::openUrl(QUrl::fromLocalFile(logPathIn(stateFolder_)));
        });
    addCommand(menu, tr("&About warpscope"), {}, [this] {
        host::showModal(new QMessageBox(
            QMessageBox::NoIcon, tr("About warpscope"),
            tr("<h3>warpscope %1</h3><p>Shows where a CUDA warp's memory traffic goes.</p>"
               "<p>Free software under the GPL, version 3 or later. It runs on Qt %2.</p>")
                .arg(WARPSCOPE_VERSION, qVersion()),
            QMessageBox::Ok, this));
    })->setMenuRole(QAction::AboutRole);
}

void MainWindow::showGallery() {
    if (!gallery_) {
        gallery_ = new LessonGallery(*session_, this);
        connect(gallery_, &LessonGallery::lessonChosen, this,
                [this](const Lesson& lesson) { files_->openScenario(lesson.scenario()); });
    }
    session_->playback().pause();
    gallery_->show();
    gallery_->activateWindow();
}

void MainWindow::openNeighbouringLesson(int steps) {
    const Lesson* current = findLesson(session_->document().name().toStdString());
    const std::ptrdiff_t count = std::ssize(lessons());
    const std::ptrdiff_t next = current ? (current - lessons().data() + steps + count) % count : 0;
    files_->openScenario(lessons()[next].scenario());
}

void MainWindow::askForProfile() {
    host::askForFile(this,
                     {tr("Open a Profile from Nsight Compute or nvprof"),
                      qtPath(session_->scenario().folder),
                      tr("Profiles (*.ncu-rep *.csv *.txt *.log);;All files (*)")},
                     [this](const QString& path) {
                         auto* dialog = new MeasuredDialog(*session_, path, this);
                         dialog->setAttribute(Qt::WA_DeleteOnClose);
                         dialog->show();
                     });
}

void MainWindow::exportPicture() {
    session_->playback().pause();
    session_->setViewOptions(views_->scene().options());
    host::showModal(new ExportDialog(*session_, this));
}

void MainWindow::copyPicture() {
    session_->setViewOptions(views_->scene().options());
    copyPictureInFront(subjectOf(*session_));
}

} // namespace warpscope
