#include "app/window/main_window.h"

#include "app/window/controls/look.h"
#include "app/window/controls/parts.h"
#include "app/window/controls/resting_caret.h"
#include "app/window/editor/source_pane.h"
#include "app/window/file_commands.h"
#include "app/window/first_start.h"
#include "app/window/panels/columns.h"
#include "app/window/panels/counters_panel.h"
#include "app/window/panels/side_panel.h"
#include "app/window/panels/toggle_bar.h"
#include "app/window/panels/transport_bar.h"
#include "app/window/panels/view_panel.h"
#include "app/window/panels/working_card.h"
#include "app/window/run_window.h"
#include "app/window/session/session.h"
#include "app/window/share_commands.h"
#include "views/theme/qt_text.h"
#include "views/widgets/scene_widget.h"

#include <QApplication>
#include <QCloseEvent>
#include <QDialog>
#include <QDragEnterEvent>
#include <QKeyEvent>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>

namespace warpscope {
namespace {

constexpr int kSettingsFormat = 1;
constexpr QSize kPreferredWindowSize(1440, 900);
constexpr QSize kSmallestWindowSize(1040, 600);
constexpr double kLeastZoom = 0.7;
constexpr double kMostZoom = 2.5;
/// Presentation mode enlarges text by this much for the back of a hall, as far as the picture fits.
constexpr double kPresentedScale = 1.3;

QString droppedFileOf(const QMimeData& data) {
    return data.hasUrls() ? data.urls().value(0).toLocalFile() : QString();
}

} // namespace

MainWindow::MainWindow(const QString& stateFolder)
    : stateFolder_(stateFolder),
      settings_(QDir(stateFolder).filePath("settings.ini"), QSettings::IniFormat),
      session_(std::make_unique<Session>()), selection_(std::make_unique<SharedSelection>()) {
    const bool darkDesktop = QApplication::palette().color(QPalette::Window).lightness() < 128;
    const bool dark = settings_.value("look/dark", darkDesktop).toBool();
    // Applied first, since restyling existing widgets is slow.
    applyLook(Theme::of(dark ? ThemeKind::Dark : ThemeKind::Light));
    layOutPanels();
    files_ = std::make_unique<FileCommands>(
        *session_, settings_, QDir(stateFolder).filePath("recovery"), views_->fileNotice(), this);
    share_ = std::make_unique<ShareCommands>(*session_, settings_, views_->fileNotice(), this);
    makeMenus();
    connectPanels();
    setAcceptDrops(true);
    new RestingCaret(this);
    darkAction_->setChecked(dark);
    restoreLayout();
}

MainWindow::~MainWindow() {
    // Panels and dialogs refer to the session, so they go first.
    session_->cancel();
    share_.reset();
    files_.reset();
    qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
    delete takeCentralWidget();
}

QString MainWindow::logPathIn(const QString& stateFolder) {
    return QDir(stateFolder).filePath("warpscope.log");
}

void MainWindow::start(const WindowStart& start) {
    if (start.input) {
        files_->show(*start.input, qtPath(start.path));
        files_->offerRecovery();
    } else if (!files_->recover()) {
        files_->openScenario({.text = kFirstExample, .overrides = start.overrides});
        guideFirstStart(views_->guide(), session_->document(), settings_);
    }
    // Space then plays and pauses, rather than typing.
    views_->setFocus();
}

bool MainWindow::event(QEvent* event) {
    // Nested layouts settle one level for each turn of the event loop. Finishing them before a
    // paint keeps half-placed panels off the screen.
    constexpr int kLayoutLevels = 12;
    for (int level = 0; event->type() == QEvent::UpdateRequest && level < kLayoutLevels; ++level)
        QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    return QMainWindow::event(event);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    // Only a desktop closes the window, and there the question has been answered on return.
    event->ignore();
    files_->leaveThen([event] { event->accept(); });
    if (!event->isAccepted())
        return;
    files_->forgetUnsavedText();
    presentAction_->setChecked(false);
    saveLayout();
}

void MainWindow::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (key == Qt::Key_Space)
        transport_->togglePlaying();
    else if (key == Qt::Key_PageDown || key == Qt::Key_Right)
        transport_->step(Direction::Forward);
    else if (key == Qt::Key_PageUp || key == Qt::Key_Left)
        transport_->step(Direction::Back);
    else if ((key == Qt::Key_Up || key == Qt::Key_Down) && presentAction_->isChecked())
        views_->stepPresentedInput(key == Qt::Key_Up ? 1 : -1);
    else if (key == Qt::Key_Escape && presentAction_->isChecked() && !onlyPicture_)
        presentAction_->setChecked(false);
    else if (key == Qt::Key_Escape)
        views_->setFocus();
    else
        QMainWindow::keyPressEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!droppedFileOf(*event->mimeData()).isEmpty())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    const QString path = droppedFileOf(*event->mimeData());
    event->acceptProposedAction();
    // A question asked inside the drop would freeze the program that the file came from.
    QTimer::singleShot(0, this, [this, path] { openDropped(path); });
}

void MainWindow::openDropped(const QString& path) {
    if (path.endsWith(".json", Qt::CaseInsensitive))
        toggles_->useGpuFile(path);
    else
        files_->openFile(path);
}

void MainWindow::showOnlyPicture() {
    onlyPicture_ = true;
    presentAction_->setChecked(true);
    toggles_->hide();
    for (QAction* action : actions())
        action->setShortcuts(QList<QKeySequence>());
    setMinimumSize(1, 1);
    // It is read from near by.
    for (QWidget* part : views_->findChildren<QWidget*>()) {
        if (part->property("large").toBool())
            setStyleFlag(*part, "large", false);
    }
    views_->scene().setTextScale(1);
}

void MainWindow::layOutPanels() {
    toggles_ = new ToggleBar(*session_);
    side_ = new SidePanel(*session_, *selection_);
    views_ = new ViewPanel(*session_, *selection_);
    auto* working = new WorkingCard(*session_, *selection_);
    connect(working, &WorkingCard::activeLanesKnown, &side_->source(),
            &SourcePane::showActiveLanes);
    counters_ = new CountersPanel(*session_, working);
    transport_ = new TransportBar(*session_);
    views_->setFocusPolicy(Qt::ClickFocus);

    columns_ = new Columns(side_, views_, counters_);
    setCentralWidget(new QWidget);
    QVBoxLayout* column = columnIn(centralWidget());
    column->addWidget(toggles_);
    column->addWidget(ruleLine());
    column->addWidget(columns_, 1);
    column->addWidget(ruleLine());
    column->addWidget(transport_);
    setMinimumSize(kSmallestWindowSize);
}

void MainWindow::connectPanels() {
    const ScenarioDocument& document = session_->document();
    connect(&document, &QTextDocument::modificationChanged, this, &MainWindow::updateTitle);
    for (const auto signal :
         {&ScenarioDocument::loaded, &ScenarioDocument::saved, &ScenarioDocument::edited})
        connect(&document, signal, this, &MainWindow::updateTitle);
    connect(files_.get(), &FileCommands::viewRestored, views_, &ViewPanel::showView);
    connect(&views_->scene(), &SceneWidget::siteChosen, &side_->source(), &SourcePane::showSite);
    connect(&side_->source(), &SourcePane::widthWanted, columns_, &Columns::widenSideTo);
    connect(views_, &ViewPanel::pageChanged, this, [this](bool showsView) {
        columns_->setCountersVisible(showsView && !presentAction_->isChecked());
    });
    connect(views_, &ViewPanel::caseWanted, this,
            [this](const std::string& text, const std::string& setting, const std::string& value) {
                files_->leaveThen([this, text, setting, value] {
                    session_->openAndToggle({.text = text}, setting, value);
                });
            });
}

void MainWindow::restoreLayout() {
    if (!restoreGeometry(settings_.value("window/geometry").toByteArray()))
        resize(kPreferredWindowSize.boundedTo(screen()->availableSize()));
    columns_->restoreWidths(settings_.value("window/columns").toByteArray(), width());
    refineAction_->setChecked(settings_.value("run/refineWhileIdle", true).toBool());
    allowRefinement();
    reduceMotionAction_->setChecked(settings_.value("look/reduceMotion").toBool());
    setZoom(settings_.value("look/zoom", 1).toDouble());
    views_->showView(
        viewNamed(settings_.value("window/view").toString().toStdString()).value_or(View::Journey));
}

void MainWindow::saveLayout() {
    // A hidden column would be remembered without its width.
    views_->showView(session_->view());
    settings_.setValue("format", kSettingsFormat);
    settings_.setValue("window/geometry", saveGeometry());
    settings_.setValue("window/columns", columns_->savedWidths());
    settings_.setValue("window/view", nameOf(session_->view()));
    settings_.setValue("look/zoom", zoom_);
    settings_.sync();
}

void MainWindow::updateTitle() {
    const ScenarioDocument& document = session_->document();
    setWindowTitle(document.name() + "[*] – warpscope");
    setWindowFilePath(document.path());
    setWindowModified(document.worthKeeping());
}

void MainWindow::setDark(bool dark) {
    const Theme& theme = Theme::of(dark ? ThemeKind::Dark : ThemeKind::Light);
    applyLook(theme);
    session_->setTheme(theme);
}

void MainWindow::setZoom(double zoom) {
    zoom_ = std::clamp(zoom, kLeastZoom, kMostZoom);
    side_->source().setTextScale(zoom_);
    views_->scene().setTextScale(zoom_ * (presentAction_->isChecked() ? kPresentedScale : 1));
}

void MainWindow::setPresenting(bool presenting) {
    for (QWidget* hidden : std::initializer_list<QWidget*>{menuBar(), side_, counters_, transport_})
        hidden->setVisible(!presenting);
    toggles_->setPresenting(presenting);
    views_->setPresenting(presenting);
    views_->showView(session_->view());
    views_->setFocus();
    setZoom(zoom_);
    allowRefinement();
    if (presenting) {
        session_->playback().pause();
        stateBeforePresenting_ = windowState();
    }
    setWindowState(presenting ? Qt::WindowFullScreen : stateBeforePresenting_);
    emit presentingChanged(presenting);
}

/// Nothing is refined in presentation mode, which has no place for progress or a Cancel button.
void MainWindow::allowRefinement() {
    session_->setRefinesWhileIdle(refineAction_->isChecked() && !presentAction_->isChecked());
}

} // namespace warpscope
