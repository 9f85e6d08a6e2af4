#include "app/window/file_commands.h"

#include "app/platform/output_file.h"
#include "app/platform/scenario_link.h"
#include "app/window/controls/command.h"
#include "app/window/controls/notice_bar.h"
#include "app/window/host/host.h"
#include "app/window/session/log.h"
#include "app/window/session/session.h"
#include "model/base/wording.h"
#include "model/scenario/sandbox.h"
#include "views/theme/qt_text.h"

#include <QMessageBox>
#include <QSettings>

namespace warpscope {
namespace {

constexpr const char* kRecentFilesKey = "files/recent";
/// A map from a recent file's path to the folders that it may read.
constexpr const char* kAllowedFoldersKey = "files/allowedFolders";
constexpr qsizetype kMostRecentFiles = 10;

void askPlainly(QWidget* window, const QString& text, const QString& detail,
                QMessageBox::StandardButtons buttons, const std::function<void(int)>& then = {},
                QMessageBox::StandardButton preferred = QMessageBox::NoButton) {
    auto* box = new QMessageBox(QMessageBox::Warning, "warpscope", text, buttons, window);
    box->setTextFormat(Qt::PlainText);
    box->setText(text + "\n\n" + detail);
    box->setDefaultButton(preferred);
    host::showModal(box, then);
}

} // namespace

FileCommands::FileCommands(Session& session, QSettings& settings, const QString& recoveryFolder,
                           NoticeBar& notice, QWidget* window)
    : session_(session), settings_(settings), notice_(notice), window_(window),
      linkedFolder_(stdPath(recoveryFolder) / "linked"),
      recovery_(session.document(), recoveryFolder) {
    for (const auto signal : {&ScenarioDocument::loaded, &ScenarioDocument::saved}) {
        connect(&session.document(), signal, this, [this] {
            notice_.hide();
            watch_.watch(session_.document().path());
        });
    }
    connect(&session.document(), &ScenarioDocument::folderAllowed, this,
            &FileCommands::rememberAllowedFolders);
    connect(&watch_, &FileWatch::changed, this, &FileCommands::followDisk);
    connect(&watch_, &FileWatch::removed, this, [this] {
        session_.document().setModified(true);
        notice_.say(tr("%1 is no longer on disk.").arg(session_.document().name()),
                    tr("Save it again"), [this] { save(); });
    });
}

void FileCommands::fillMenu(QMenu& menu) {
    addCommand(menu, tr("&New"), QKeySequence::New,
               [this] { openScenario({.text = "a[threadIdx.x]"}); });
    addCommand(menu, tr("&Open…"), QKeySequence::Open, [this] { askToOpen(); });
    addCommand(menu, tr("Open Trace &Folder…"), {}, [this] {
        host::askForFolder(window_, {tr("Open Trace Folder"), lastFolder()},
                           [this](const QString& folder) { openFile(folder); });
    });
    QMenu* recent = menu.addMenu(tr("Open &Recent"));
    recent->setObjectName("Open Recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { listRecentFiles(*recent); });
    menu.addSeparator();
    addCommand(menu, tr("&Save"), QKeySequence::Save, [this] { save(); });
    addCommand(menu, tr("Save &As…"), {"Ctrl+Shift+S"}, [this] { askToSaveAs(); });
}

void FileCommands::leaveThen(const Then& then) {
    if (!session_.document().worthKeeping()) {
        then();
        return;
    }
    askPlainly(window_, tr("Save the changes to %1?").arg(session_.document().name()),
               tr("They are lost otherwise."),
               QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel,
               [this, then](int answer) {
                   if (answer == QMessageBox::Discard)
                       then();
                   else if (answer == QMessageBox::Save)
                       save(then);
               });
}

void FileCommands::openFile(const QString& path) {
    leaveThen([this, path] {
        try {
            show(openInput(stdPath(path)), path);
        } catch (const std::exception& error) {
            complain(tr("%1 cannot be opened.").arg(QFileInfo(path).fileName()), error);
        }
    });
}

void FileCommands::openLink(const QString& link) {
    try {
        leaveThen([this, link, input = warpscope::openLink(link.toStdString(), linkedFolder_)] {
            show(input, {});
            session_.document().setExportPath(input.scenario.files ? link : QString());
        });
    } catch (const InputError& error) {
        complain(tr("The link cannot be opened."), error);
    }
}

void FileCommands::openScenario(const Scenario& scenario) {
    leaveThen([this, scenario] { show({scenario}, {}); });
}

void FileCommands::save(const Then& then) {
    if (const QString path = session_.document().path(); path.isEmpty())
        askToSaveAs(then);
    else
        saveAs(path, then);
}

void FileCommands::saveAs(const QString& path, const Then& then) {
    const QString name = QFileInfo(path).fileName();
    const ScenarioDocument& document = session_.document();
    Then next = [this, path, then] {
        if (write(path) && then)
            then();
    };
    if (const std::optional<std::string> risk = document.bytesFor(path).risk)
        next = [this, name, detail = qtText(*risk), next] {
            confirmSaving(tr("%1 is not UTF-8. Save it all the same?").arg(name), detail, next);
        };
    if (!document.changedOnDisk(path)) {
        next();
        return;
    }
    confirmSaving((document.baseDigest().empty() ? tr("%1 may have changed on disk. Save over it?")
                                                 : tr("%1 has changed on disk. Save over it?"))
                      .arg(name),
                  tr("What the other program wrote would be lost. To keep both texts, cancel and "
                     "use Save As."),
                  next);
}

void FileCommands::confirmSaving(const QString& question, const QString& detail, const Then& then) {
    askPlainly(
        window_, question, detail, QMessageBox::Save | QMessageBox::Cancel,
        [then](int answer) {
            if (answer == QMessageBox::Save)
                then();
        },
        QMessageBox::Cancel);
}

bool FileCommands::write(const QString& path) {
    WrittenFiles written{stdPath(path)};
    const std::filesystem::path folder = session_.scenario().folder;
    const RunPointer run = session_.latestRun();
    QStringList unpacked;
    try {
        for (const std::filesystem::path& file : session_.document().saveTo(path)) {
            unpacked << qtPath(file);
            written.push_back(written.front().parent_path() / file);
        }
    } catch (const WriteError& error) {
        complain(tr("The text was not saved."), error);
        return false;
    }
    host::handOver(written);
    logInfo("saved " + path.toStdString());
    remember(path);
    if (!unpacked.isEmpty())
        notice_.say(tr("The files that the export carried were saved beside the text: %1")
                        .arg(qtText(clipped(unpacked.join(", ").toStdString(), 200))));
    if (session_.scenario().folder != folder) {
        // Its headers and data have stayed behind.
        if (run && !folder.empty() && !run->scenario.filesRead->reads().empty())
            session_.document().allowFolder(folder);
        session_.rerun();
    }
    rememberAllowedFolders();
    return true;
}

/// Nothing for a file that is gone or cannot be read.
OpenedInput FileCommands::openedIfPossible(const QString& pathOrLink) const {
    try {
        if (QFileInfo(pathOrLink).isFile())
            return openInput(stdPath(pathOrLink));
        return warpscope::openLink(pathOrLink.toStdString(), linkedFolder_);
    } catch (const InputError&) {
        return {};
    }
}

bool FileCommands::recover() {
    std::optional<RecoveredText> recovered = recovery_.adoptOrphan();
    if (!recovered)
        return false;
    recovered->scenario.files = openedIfPossible(recovered->exportPath).scenario.files;
    session_.open(recovered->scenario, recovered->path);
    ScenarioDocument& document = session_.document();
    document.setExportPath(recovered->exportPath);
    document.setStored(openedIfPossible(recovered->path).stored);
    document.setBaseDigest(recovered->baseDigest);
    if (!recovered->unsaved)
        return true;
    document.markUnsaved();
    QString message = host::kIsBrowser
                          ? tr("This browser has kept your text. It is not saved as a file.")
                          : tr("This text was recovered: warpscope ended before it was saved.");
    if (!recovered->baseDigest.empty() && document.changedOnDisk(recovered->path))
        message += ' ' + tr("%1 has changed on disk since then.").arg(document.name());
    notice_.say(message, tr("Save it"), [this] { save(); });
    return true;
}

void FileCommands::offerRecovery() {
    if (!recovery_.hasOrphan())
        return;
    notice_.say(tr("warpscope once ended with text that was not saved."), tr("Recover it"),
                [this] { leaveThen([this] { recover(); }); });
}

void FileCommands::show(const OpenedInput& input, const QString& path) {
    Scenario scenario = input.scenario;
    const QString absolute = QFileInfo(path).absoluteFilePath();
    for (const QString& folder :
         settings_.value(kAllowedFoldersKey).toMap().value(absolute).toStringList())
        scenario.overrides.includeFolders.push_back(stdPath(folder));
    session_.open(std::move(scenario), input.kind == InputKind::Text ? path : QString(),
                  input.request);
    session_.document().setStored(input.stored);
    if (input.kind == InputKind::Exported && !path.isEmpty())
        session_.document().setExportPath(absolute);
    if (const std::optional<View> view = viewNamed(input.view))
        emit viewRestored(*view);
    if (input.request || session_.prediction().enabled())
        session_.playback().pause();
    else
        session_.playback().play();
    if (!path.isEmpty())
        remember(path);
}

void FileCommands::askToOpen() {
    host::askForFile(
        window_,
        {tr("Open"), lastFolder(),
         tr("All files (*);;CUDA and PTX (*.cu *.cuh *.ptx);;Traces (*.traceg *.trace "
            "*.csv *.xz *.gz *.zst kernelslist*);;Exported pictures (*.svg *.png *.html)")},
        [this](const QString& path) { openFile(path); });
}

void FileCommands::askToSaveAs(const Then& then) {
    const ScenarioDocument& document = session_.document();
    host::askWhereToSave(window_,
                         {tr("Save As"), lastFolder(), tr("Scenarios (*.cu);;All files (*)"),
                          document.path().isEmpty() ? QFileInfo(document.name()).baseName() + ".cu"
                                                    : document.path()},
                         [this, then](const QString& path) { saveAs(path, then); });
}

void FileCommands::followDisk() {
    if (!session_.document().isModified()) {
        reload();
        return;
    }
    notice_.say(tr("%1 has changed on disk, and you have changes of your own.")
                    .arg(session_.document().name()),
                tr("Load the file's text"), [this] { reload(); });
}

void FileCommands::reload() {
    try {
        const OpenedInput input = openInput(stdPath(session_.document().path()));
        if (input.kind != InputKind::Text)
            throw InputError("it no longer holds code");
        // As an edit, so that Undo brings back the text from before.
        session_.applyEdit(input.scenario.text);
        session_.document().setStored(input.stored);
        session_.document().setModified(false);
    } catch (const InputError& error) {
        notice_.say(tr("%1 has changed on disk, and cannot be read: %2")
                        .arg(session_.document().name(), error.what()));
    }
}

void FileCommands::remember(const QString& path) {
    const QString absolute = QFileInfo(path).absoluteFilePath();
    QStringList recent = settings_.value(kRecentFilesKey).toStringList();
    recent.removeAll(absolute);
    recent.prepend(absolute);
    settings_.setValue(kRecentFilesKey, recent.mid(0, kMostRecentFiles));
}

void FileCommands::rememberAllowedFolders() {
    const QStringList recent = settings_.value(kRecentFilesKey).toStringList();
    QVariantMap allowed = settings_.value(kAllowedFoldersKey).toMap();
    QStringList folders;
    const Scenario scenario = session_.scenario();
    for (const std::filesystem::path& folder : scenario.overrides.includeFolders)
        folders << qtPath(folder);
    folders.removeDuplicates();
    allowed[session_.document().path()] = folders;
    allowed.removeIf([&](QVariantMap::iterator entry) {
        return !recent.contains(entry.key()) || entry.value().toStringList().isEmpty();
    });
    settings_.setValue(kAllowedFoldersKey, allowed);
}

void FileCommands::listRecentFiles(QMenu& menu) {
    menu.clear();
    for (const QString& path : settings_.value(kRecentFilesKey).toStringList()) {
        addCommand(menu, QDir::toNativeSeparators(path).replace('&', "&&"), {}, [this, path] {
            openFile(path);
        })->setEnabled(QFileInfo::exists(path));
    }
    const bool any = !menu.isEmpty();
    menu.addSeparator();
    addCommand(menu, any ? tr("&Clear the List") : tr("No recent files"), {}, [this] {
        settings_.remove(kRecentFilesKey);
        settings_.remove(kAllowedFoldersKey);
    })->setEnabled(any);
}

QString FileCommands::lastFolder() const {
    const QStringList recent = settings_.value(kRecentFilesKey).toStringList();
    return recent.isEmpty() ? QString() : QFileInfo(recent.front()).absolutePath();
}

void FileCommands::complain(const QString& what, const std::exception& error) {
    logWarning(error.what());
    askPlainly(window_, what, capitalised(error.what()), QMessageBox::Ok);
}

} // namespace warpscope
