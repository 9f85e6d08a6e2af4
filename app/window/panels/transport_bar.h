#pragma once

#include "app/tasks/navigation.h"

#include <QFrame>

class QComboBox;
class QLabel;
class QMenu;
class QPushButton;

namespace warpscope {

class Session;
class Timeline;

/// Play, step and speed, the timeline, and where in the run the window is.
class TransportBar : public QFrame {
    Q_OBJECT

public:
    explicit TransportBar(Session& session);

    void fillMenu(QMenu& menu);
    void togglePlaying(Direction direction = Direction::Forward);
    /// While Predict hides a result, going on first reveals it.
    void step(Direction direction);

private:
    QWidget* makeButtons();
    QWidget* makeStatus();
    void goToCostlyRequest();
    void chooseWarp();
    void presentPlaying();
    void presentPosition();

    Session& session_;
    QAction* play_;
    QAction* playBack_;
    QAction* stepForward_;
    QAction* stepBack_;
    QAction* costly_;
    QComboBox* speed_;
    QComboBox* unit_;
    Timeline* timeline_;
    QLabel* status_;
    QPushButton* warp_;
};

} // namespace warpscope
