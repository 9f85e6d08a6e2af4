#pragma once

#include <QTimer>

namespace warpscope {

/// Stops the text cursor's blinking a few seconds after the last key or click, so that a window
/// that is left alone never wakes the processor.
class RestingCaret : public QObject {
public:
    explicit RestingCaret(QObject* parent = nullptr);
    ~RestingCaret() override;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    int flashTime_;
    QTimer timer_;
};

} // namespace warpscope
