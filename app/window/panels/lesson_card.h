#pragma once

#include <QWidget>

class QLabel;

namespace warpscope {

class Session;

/// A scenario's title, question and note. It is hidden for a scenario that has none.
class LessonCard : public QWidget {
    Q_OBJECT

public:
    explicit LessonCard(Session& session);

private:
    void present();

    Session& session_;
    QLabel* text_;
    bool noteOpen_ = false;
};

} // namespace warpscope
