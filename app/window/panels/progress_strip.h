#pragma once

#include <QTimer>
#include <QWidget>

class QLabel;
class QProgressBar;

namespace warpscope {

class Session;

/// What the worker is doing, with a way to stop it. A quick run never shows it.
class ProgressStrip : public QWidget {
    Q_OBJECT

public:
    explicit ProgressStrip(Session& session);

private:
    void present();

    Session& session_;
    QLabel* activity_;
    QProgressBar* bar_;
    QTimer delay_;
};

} // namespace warpscope
