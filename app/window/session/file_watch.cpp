#include "app/window/session/file_watch.h"

#include "app/platform/stored_text.h"
#include "views/theme/qt_text.h"

#include <QFileInfo>

namespace warpscope {
namespace {

/// Editors save in several steps.
constexpr int kSettleMilliseconds = 150;

} // namespace

FileWatch::FileWatch(QObject* parent) : QObject(parent) {
    settleTimer_.setSingleShot(true);
    settleTimer_.setInterval(kSettleMilliseconds);
    const auto settle = [this] { settleTimer_.start(); };
    connect(&watcher_, &QFileSystemWatcher::fileChanged, this, settle);
    connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, settle);
    connect(&settleTimer_, &QTimer::timeout, this, &FileWatch::check);
}

void FileWatch::watch(const QString& path) {
    if (const QStringList watched = watcher_.files() + watcher_.directories(); !watched.isEmpty())
        watcher_.removePaths(watched);
    settleTimer_.stop();
    path_ = path;
    digest_ = digestOfFile(stdPath(path));
    if (path.isEmpty())
        return;
    // A file that is replaced drops out of the watch, and only its folder tells of its return.
    watcher_.addPath(digest_.empty() ? QFileInfo(path).absolutePath() : path);
}

void FileWatch::check() {
    const std::string before = digest_;
    watch(path_);
    if (digest_ == before)
        return;
    if (digest_.empty())
        emit removed();
    else
        emit changed();
}

} // namespace warpscope
