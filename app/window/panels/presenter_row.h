#pragma once

#include <QWidget>

class QComboBox;
class QLabel;

namespace warpscope {

class ParameterRows;
class Session;

/// What presentation mode keeps of the panels: the current line, what a lesson asks to be changed,
/// and the place in the run.
class PresenterRow : public QWidget {
    Q_OBJECT

public:
    explicit PresenterRow(Session& session);

    void stepInput(int stops);

private:
    void present();

    Session& session_;
    QLabel* line_;
    ParameterRows* inputs_;
    QComboBox* scheduler_;
    QLabel* position_;
};

} // namespace warpscope
