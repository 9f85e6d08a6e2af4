#pragma once

#include <QFrame>

#include <functional>

class QLabel;
class QPushButton;

namespace warpscope {

/// A message that interrupts nothing, with at most one offer. It is hidden without one.
class NoticeBar : public QFrame {
    Q_OBJECT

public:
    explicit NoticeBar(const QString& name);

    /// Takes plain text.
    void say(const QString& message, const QString& offer = {}, std::function<void()> accept = {});
    QString message() const { return isHidden() ? QString() : accessibleDescription(); }

signals:
    void dismissed();

private:
    QLabel* text_;
    QPushButton* offer_;
    std::function<void()> accept_;
};

} // namespace warpscope
