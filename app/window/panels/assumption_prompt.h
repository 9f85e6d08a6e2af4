#pragma once

#include "model/scenario/assumption.h"

#include <QFrame>

class QGridLayout;
class QLineEdit;

namespace warpscope {

class Session;

/// Asks for the values that were guessed and that decide a cost. It is hidden while there is none.
class AssumptionPrompt : public QFrame {
    Q_OBJECT

public:
    explicit AssumptionPrompt(Session& session);

private:
    void present();
    void addRow(const Assumption& assumption);
    void answer(const Assumption& assumption, QLineEdit& field);

    Session& session_;
    QGridLayout* rows_;
    QStringList asked_; ///< Each row's assumption, in words.
};

} // namespace warpscope
