#pragma once

#include "model/base/dim3.h"

#include <QWidget>

#include <optional>

class QLineEdit;

namespace warpscope {

class Session;

/// "256", "32, 8" or "4x4x2". Nothing unless every side is a positive whole number.
std::optional<Dim3> shapeFromText(const QString& text);

/// The launch, a slider per parameter and a row per array. Each edits a line of the text.
class InputsPanel : public QWidget {
    Q_OBJECT

public:
    explicit InputsPanel(Session& session);

private:
    QWidget* makeLaunchSection();
    void present();
    void applyShape(QLineEdit& field);

    Session& session_;
    QWidget* launch_ = nullptr;
    QLineEdit* grid_;
    QLineEdit* block_;
};

} // namespace warpscope
