#pragma once

#include "app/platform/open_input.h"
#include "app/window/session/file_watch.h"
#include "app/window/session/recovery.h"
#include "views/scenes/scene.h"

class QMenu;
class QSettings;

namespace warpscope {

class NoticeBar;
class Session;

/// Opening, saving and not losing text: the File menu, recent files, recovery and reloading.
class FileCommands : public QObject {
    Q_OBJECT

public:
    using Then = std::function<void()>;

    FileCommands(Session& session, QSettings& settings, const QString& recoveryFolder,
                 NoticeBar& notice, QWidget* window);

    void fillMenu(QMenu& menu);
    /// Asks what to do with changes, if there are any. Nothing follows if the user wants to stay.
    void leaveThen(const Then& then);
    void forgetUnsavedText() { recovery_.discard(); }
    /// For a page that may be reloaded: recover() then opens even a text that was saved.
    void keepText() { recovery_.keepAnyText(); }

    /// These ask before anything is lost, and tell the user if they fail.
    void openFile(const QString& path);
    void openLink(const QString& link);
    void openScenario(const Scenario& scenario);
    /// `then` follows if the text was saved.
    void save(const Then& then = {});
    void saveAs(const QString& path, const Then& then = {});

    /// Asks nothing. `path` may be empty.
    void show(const OpenedInput& input, const QString& path);
    /// Opens the text that a crash left behind, if there is any.
    bool recover();
    void offerRecovery();

signals:
    /// An exported picture names the view that it showed.
    void viewRestored(warpscope::View view);

private:
    void askToOpen();
    void askToSaveAs(const Then& then = {});
    void confirmSaving(const QString& question, const QString& detail, const Then& then);
    bool write(const QString& path);
    OpenedInput openedIfPossible(const QString& pathOrLink) const;
    void followDisk();
    void reload();
    void remember(const QString& path);
    void rememberAllowedFolders();
    void listRecentFiles(QMenu& menu);
    QString lastFolder() const;
    void complain(const QString& what, const std::exception& error);

    Session& session_;
    QSettings& settings_;
    NoticeBar& notice_;
    QWidget* window_;
    std::filesystem::path linkedFolder_; ///< Where the files that a link carries seem to lie.
    Recovery recovery_;
    FileWatch watch_;
};

} // namespace warpscope
