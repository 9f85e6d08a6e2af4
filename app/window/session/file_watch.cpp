#include "app/window/session/file_watch.h"

#include <QCryptographicHash>
#include <QFileInfo>

namespace warpscope {
namespace {

/// Editors save in several steps.
constexpr int kSettleMilliseconds = 150;

QByteArray digestOfFile(const QString& path) {
    QFile file(path);
    QCryptographicHash hash(QCryptographicHash::Sha1);
    const bool read =
        QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly) && hash.addData(&file);
    return read ? hash.result() : QByteArray();
}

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
    digest_ = digestOfFile(path);
    if (path.isEmpty())
        return;
    // A file that is replaced drops out of the watch, and only its folder tells of its return.
    watcher_.addPath(digest_.isEmpty() ? QFileInfo(path).absolutePath() : path);
}

void FileWatch::check() {
    const QByteArray before = digest_;
    watch(path_);
    if (digest_ == before)
        return;
    if (digest_.isEmpty())
        emit removed();
    else
        emit changed();
}

} // namespace warpscope
