#pragma once

#include <QObject>

#include <deque>
#include <functional>
#include <mutex>

namespace warpscope {

/// Takes calls from any thread, and makes them in order on its own. They pass under our lock and
/// not inside Qt's events, where the thread sanitizer could not follow them.
class Mailbox : public QObject {
    Q_OBJECT

public:
    Mailbox();

    /// From its own thread, the call is made at once.
    void post(std::function<void()> call);

signals:
    void posted();

private:
    void deliverOne();

    std::mutex mutex_;
    std::deque<std::function<void()>> calls_;
};

} // namespace warpscope
