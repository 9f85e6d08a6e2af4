#include "app/window/session/mailbox.h"

namespace warpscope {

Mailbox::Mailbox() {
    connect(this, &Mailbox::posted, this, &Mailbox::deliverOne);
}

void Mailbox::post(std::function<void()> call) {
    std::unique_lock lock(mutex_);
    calls_.push_back(std::move(call));
    lock.unlock();
    emit posted();
}

void Mailbox::deliverOne() {
    std::unique_lock lock(mutex_);
    const std::function<void()> call = std::move(calls_.front());
    calls_.pop_front();
    lock.unlock();
    call();
}

} // namespace warpscope
