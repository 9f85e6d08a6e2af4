#pragma once

#include "app/window/dialogs/reference_dialog.h"

class QLineEdit;
class QListWidget;

namespace warpscope {

class Session;
struct Lesson;

/// The lessons in their suggested order, each with its code and its question.
class LessonGallery : public ReferenceDialog {
    Q_OBJECT

public:
    LessonGallery(Session& session, QWidget* parent);

signals:
    void lessonChosen(const warpscope::Lesson& lesson);

private:
    QWidget* makeLists();
    void filter();
    void choose(int row);
    void chooseFirstFound();

    Session& session_;
    QLineEdit* search_;
    QListWidget* chapters_;
    QListWidget* cards_;
};

} // namespace warpscope
