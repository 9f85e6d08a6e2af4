#pragma once

#include "app/window/session/scenario_document.h"

#include <QDir>
#include <QLockFile>
#include <QTimer>

#if QT_CONFIG(thread)
#include <QThreadPool>
#endif

namespace warpscope {

struct RecoveredText {
    Scenario scenario;
    QString path; ///< Where it would be saved, if anywhere.
    QString exportPath;
    std::string baseDigest; ///< Empty in a copy that release 0.1 left.
    bool unsaved = true;
};

/// Keeps a copy of unsaved text on disk for as long as its window lives. Each window locks its own
/// copy, so one without a lock was left by a process that died.
class Recovery : public QObject {
    Q_OBJECT

public:
    Recovery(ScenarioDocument& document, const QString& folder, QObject* parent = nullptr);

    bool hasOrphan() const { return !orphans().isEmpty(); }
    /// The newest text that a dead process left. Its copy becomes this window's.
    std::optional<RecoveredText> adoptOrphan();
    /// When the user has saved the text or let it go.
    void discard();
    /// Makes a copy now, even of a text that is saved.
    void keepAnyText();

private:
    QStringList orphans() const;
    void keepUnsavedText();

    ScenarioDocument& document_;
    QDir folder_;
    QString copyPath_;
    QLockFile lock_;
    QTimer timer_;
#if QT_CONFIG(thread)
    QThreadPool writer_; ///< Saving waits for the disk, which must not hold up typing.
#endif
};

} // namespace warpscope
