#include "app/window/session/recovery.h"

#include "app/window/session/log.h"
#include "views/theme/qt_text.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QSaveFile>
#include <QUuid>

namespace warpscope {
namespace {

constexpr int kRecoveryFormat = 1;
constexpr int kCopyAfterMilliseconds = 400;

std::optional<RecoveredText> readRecoveryCopy(const QString& path) {
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        return std::nullopt;
    const QJsonObject copy = QJsonDocument::fromJson(file.readAll()).object();
    if (copy["format"].toInt() != kRecoveryFormat)
        return std::nullopt;
    RecoveredText recovered;
    recovered.scenario.text = copy["text"].toString().toStdString();
    recovered.scenario.name = copy["name"].toString().toStdString();
    recovered.scenario.folder = stdPath(copy["folder"].toString());
    recovered.path = copy["path"].toString();
    recovered.exportPath = copy["export"].toString();
    recovered.baseDigest = copy["base_digest"].toString().toStdString();
    recovered.unsaved = copy["unsaved"].toBool(true);
    for (const auto& folder : copy["include_folders"].toArray())
        recovered.scenario.overrides.includeFolders.push_back(stdPath(folder.toString()));
    return recovered;
}

} // namespace

Recovery::Recovery(ScenarioDocument& document, const QString& folder, QObject* parent)
    : QObject(parent), document_(document), folder_(folder),
      copyPath_(folder_.filePath(QUuid::createUuid().toString(QUuid::Id128) + ".json")),
      lock_(copyPath_ + ".lock") {
#if QT_CONFIG(thread)
    writer_.setMaxThreadCount(1);
#endif
    timer_.setSingleShot(true);
    timer_.setInterval(kCopyAfterMilliseconds);
    connect(&timer_, &QTimer::timeout, this, &Recovery::keepUnsavedText);
    // The timer is not restarted, so that steady typing is copied too.
    connect(&document, &ScenarioDocument::edited, this, [this] {
        if (!timer_.isActive())
            timer_.start();
    });
    connect(&document, &ScenarioDocument::loaded, &timer_, qOverload<>(&QTimer::start));
    connect(&document, &ScenarioDocument::folderAllowed, &timer_, qOverload<>(&QTimer::start));
    connect(&document, &ScenarioDocument::saved, this, &Recovery::discard);
}

std::optional<RecoveredText> Recovery::adoptOrphan() {
    const QStringList paths = orphans();
    if (paths.isEmpty())
        return std::nullopt;
    discard();
    lock_.tryLock();
    return QFile::rename(paths.front(), copyPath_) ? readRecoveryCopy(copyPath_) : std::nullopt;
}

void Recovery::discard() {
    timer_.stop();
#if QT_CONFIG(thread)
    writer_.waitForDone();
#endif
    QFile::remove(copyPath_);
    lock_.unlock();
}

QStringList Recovery::orphans() const {
    QStringList paths;
    for (const QFileInfo& copy :
         QDir(folder_.path()).entryInfoList({"*.json"}, QDir::Files, QDir::Time)) {
        QLockFile lock(copy.filePath() + ".lock");
        // Only the death of its owner makes a lock stale, never its age.
        lock.setStaleLockTime(0);
        if (lock.tryLock() && readRecoveryCopy(copy.filePath()))
            paths << copy.filePath();
    }
    return paths;
}

void Recovery::keepUnsavedText() {
    if (document_.worthKeeping())
        keepAnyText();
    else
        discard();
}

void Recovery::keepAnyText() {
    const Scenario scenario = document_.scenario();
    QJsonArray folders;
    for (const std::filesystem::path& folder : scenario.overrides.includeFolders)
        folders << qtPath(folder);
    const QJsonObject copy{{"format", kRecoveryFormat},
                           {"text", qtText(scenario.text)},
                           {"name", qtText(scenario.name)},
                           {"folder", qtPath(scenario.folder)},
                           {"path", document_.path()},
                           {"export", document_.exportPath()},
                           {"base_digest", qtText(document_.baseDigest())},
                           {"unsaved", document_.worthKeeping()},
                           {"include_folders", folders}};
    folder_.mkpath(".");
    if (!lock_.isLocked())
        lock_.tryLock();
    const auto write = [path = copyPath_, bytes = QJsonDocument(copy).toJson()] {
        QSaveFile file(path);
        if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size() || !file.commit())
            logWarning("cannot copy the text for recovery: " + file.errorString().toStdString());
    };
#if QT_CONFIG(thread)
    writer_.start(QRunnable::create(write));
#else
    write();
#endif
}

} // namespace warpscope
