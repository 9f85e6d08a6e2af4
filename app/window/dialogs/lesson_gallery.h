#pragma once

#include "app/window/dialogs/reference_dialog.h"
#include "app/window/session/run_worker.h"

class QLineEdit;
class QListWidget;

namespace warpscope {

class Session;
struct Lesson;

/// The lessons in their suggested order, each with a picture of its costliest request. The pictures
/// are simulated one after another while the gallery is open.
class LessonGallery : public ReferenceDialog {
    Q_OBJECT

public:
    LessonGallery(Session& session, QWidget* parent);

signals:
    void lessonChosen(const warpscope::Lesson& lesson);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QWidget* makeLists();
    void filter();
    void describe(int row);
    void choose(int row);
    void simulateNextThumbnail();
    void takeThumbnail(const RunPointer& run);

    Session& session_;
    QLineEdit* search_;
    QListWidget* chapters_;
    QListWidget* cards_;
    QLabel* description_;
    int thumbnailsDone_ = 0;
    RunWorker worker_;
};

} // namespace warpscope
