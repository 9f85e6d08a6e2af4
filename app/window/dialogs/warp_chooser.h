#pragma once

#include "model/gpu/occupancy.h"

#include <QDialog>

class QComboBox;
class QLabel;
class QSpinBox;

namespace warpscope {

class Session;

/// Goes to the first request of any block and warp, or of any SM.
class WarpChooser : public QDialog {
    Q_OBJECT

public:
    /// The session must have a request in view.
    WarpChooser(Session& session, QWidget* parent);

private:
    void fitRanges();
    void goThere();

    Session& session_;
    std::vector<LaunchShape> shapes_;
    QComboBox* launch_;
    QSpinBox* sm_;
    QSpinBox* block_;
    QSpinBox* warp_;
    QLabel* coordinates_;
};

} // namespace warpscope
